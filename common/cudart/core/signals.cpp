#include "cudart/core/signals.hpp"

#include "cudart/checks/host_faults.hpp"
#include "cudart/core/runtime.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <ctime>
#include <thread>

namespace course::cudart {
namespace {

using Handler = void (*)(int, siginfo_t*, void*);

/// How long a dying program may take to explain itself. It may have been stopped inside malloc.
constexpr unsigned seconds_to_explain = 2, seconds_to_explain_crash = 20;

Runtime* handled_runtime = nullptr;
std::array<struct sigaction, NSIG> programs_actions;
/// The signal that asked us to stop, or 0 for the time limit.
std::atomic<int> stop_signal = 0;

void die_after(unsigned seconds) {
  std::signal(SIGALRM, SIG_DFL);
  alarm(seconds);
}

void pass_on(int signal, siginfo_t* info, void* context) {
  const struct sigaction theirs = programs_actions[signal];
  // Their handler may give the signal back by raising it, and then it must end here.
  if (theirs.sa_handler == SIG_DFL || theirs.sa_handler == SIG_IGN || info->si_code <= 0) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  } else if ((theirs.sa_flags & SA_SIGINFO) != 0) {
    theirs.sa_sigaction(signal, info, context);
  } else {
    theirs.sa_handler(signal);
  }
}

/// Takes the lock for good, unless another thread keeps it.
bool seize_runtime() {
  for (int tries = 0; !this_thread.holds_lock && !handled_runtime->lock.try_lock(); ++tries) {
    if (tries == 500) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

void on_segmentation_fault(int signal, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  const sim::Address address = address_of(info->si_addr);
  if (info->si_code == SEGV_ACCERR &&
      handled_runtime->watch.on_fault(address, *static_cast<ucontext_t*>(context))) {
    errno = saved_errno;
    return;
  }
  const bool in_runtime = this_thread.holds_lock;
  if (info->si_code > 0 && !handled_runtime->executor.kernel_running && seize_runtime()) {
    die_after(seconds_to_explain_crash);
    without_exceptions([&] { explain_host_fault(address, CallSite::here(), in_runtime); });
    alarm(0);
    if (!in_runtime) handled_runtime->lock.unlock();
  }
  pass_on(signal, info, context);
}

void on_trap(int signal, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  if (!handled_runtime->watch.on_step(*static_cast<ucontext_t*>(context))) {
    pass_on(signal, info, context);
  }
  errno = saved_errno;
}

void on_stop_request(int signal, siginfo_t* info, void*) {
  Executor& executor = handled_runtime->executor;
  if (executor.stop) return;
  stop_signal = info->si_code == SI_TIMER ? 0 : signal;
  executor.stop = true;
  die_after(seconds_to_explain);
  if (executor.kernel_running) return;  // it ends early, and says where its threads are
  seize_runtime();
  const CallSite site = this_thread.call != nullptr ? this_call().site : CallSite::here();
  end_by_stop_request(fmt::format("host code was running{}.", at(site.location())));
}

void claim(int signal, Handler handler, bool over_programs_own) {
  struct sigaction current{};
  sigaction(signal, nullptr, &current);
  if (current.sa_sigaction == handler) return;
  if (current.sa_handler != SIG_DFL && !over_programs_own) return;
  programs_actions[signal] = current;
  struct sigaction ours{};
  ours.sa_sigaction = handler;
  ours.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigaction(signal, &ours, nullptr);
}

/// So that a stack overflow in host code still reaches the handler.
void give_signals_a_stack() {
  static std::array<std::byte, 1 << 20> memory;
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_DISABLE) == 0 && stack.ss_size >= memory.size()) return;
  stack = {.ss_sp = memory.data(), .ss_size = memory.size()};
  sigaltstack(&stack, nullptr);
}

void start_time_limit(double seconds) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGTERM;
  itimerspec delay{};
  delay.it_value.tv_sec = static_cast<time_t>(seconds);
  delay.it_value.tv_nsec = static_cast<long>((seconds - double(delay.it_value.tv_sec)) * 1e9);
  timer_t timer = nullptr;
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) == 0) timer_settime(timer, 0, &delay, nullptr);
}

}  // namespace

void start_handling_signals(Runtime& state) {
  handled_runtime = &state;
  claim_signals();
  if (state.settings.time_limit > 0) start_time_limit(state.settings.time_limit);
}

void claim_signals() {
  if (gettid() == getpid()) give_signals_a_stack();
  claim(SIGSEGV, on_segmentation_fault, true);
  claim(SIGTRAP, on_trap, true);
  claim(SIGTERM, on_stop_request, handled_runtime->settings.quiet);
  claim(SIGINT, on_stop_request, false);
}

void end_by_stop_request(const std::string& where) {
  const std::string when = stop_signal == 0 ? fmt::format("At the time limit of {} s, ",
                                                          handled_runtime->settings.time_limit)
                                            : "When the program was stopped, ";
  handled_runtime->report.end_stopped(when + where, stop_signal);
}

}  // namespace course::cudart
