#include "device/process/signals.hpp"

#include "device/calls/api_call.hpp"
#include "device/checks/host_faults.hpp"
#include "device/execution/exceptions.hpp"
#include "device/host/system_call_filter.hpp"
#include "device/host/system_calls.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <ctime>
#include <thread>

namespace course::device {
namespace {

/// How long a dying program may take to explain itself. It may have been stopped inside malloc,
/// and then the explanation would hang.
constexpr unsigned seconds_to_explain = 2, seconds_to_explain_crash = 20;

/// A signal handler has no argument to pass this in.
Device* handled_device = nullptr;

void die_after(unsigned seconds) {
  std::signal(SIGALRM, SIG_DFL);
  alarm(seconds);
}

/// Takes the lock, unless this thread has it. False if another thread keeps it for half a second.
bool seize(DeviceLock& lock) {
  for (int tries = 0; !this_thread.holds_lock && !lock.try_lock(); ++tries) {
    if (tries == 500) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

/// Reports why the host crashed at this address and ends the run, or returns if CUDA has no part
/// in it. `in_device` says that the crash came in the device's own code, during a call.
void report_crash(Device& device, sim::Address address, bool in_device) {
  if (!in_device) {  // the cause may be in work that has not run yet
    device.host_access.collect_touches(device.queue);
    device.queue.run_ahead(false);
  }
  const CallSite* const copy = this_thread.copying_for;
  HostFault fault{address, (copy != nullptr ? *copy : CallSite::here()).location(),
                  copy != nullptr};
  const ApiCall* const call = ApiCall::active();
  if (in_device && call != nullptr && call->stores_pointer) fault.storing_call = call->name;

  if (const auto finding = explain(fault, device.memory, device.buffers))
    device.report.end_at(*finding);
  device.expected_failures.explain_crash(address, fault.line);
  if (fault.line.line == 0) return;
  device.report.note({model::DiagnosticKind::host_crash,
                      fmt::format("Host code crashed{}.", at(fault.line)),
                      {fault.line}});
}

/// Until a kernel has run, all that it might use is watched. Running it leaves only what it does
/// use.
void narrow_watch(Device& device) {
  sigset_t faults;  // the work may itself fault on a watched page
  sigemptyset(&faults);
  sigaddset(&faults, SIGSEGV);
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
  device.enter([&] { device.queue.run_ahead(false); });
}

/// False if the page watch has no part in this fault.
bool handle_watched_access(Device& device, sim::Address address, ucontext_t& context) {
  const PageWatch::Fault fault = device.watch.on_fault(address, context, !this_thread.holds_lock);
  if (fault == PageWatch::Fault::needs_narrowing) narrow_watch(device);
  return fault != PageWatch::Fault::not_ours;
}

void on_segmentation_fault(int signal, siginfo_t* info, void* context) {
  Device& device = *handled_device;
  const int saved_errno = errno;
  const sim::Address address = address_of(info->si_addr);
  if (info->si_code == SEGV_ACCERR &&
      handle_watched_access(device, address, *static_cast<ucontext_t*>(context))) {
    errno = saved_errno;
    return;
  }
  const bool in_device = this_thread.holds_lock;
  if (info->si_code > 0 && !device.kernels.stop.kernel_running && seize(device.lock)) {
    die_after(seconds_to_explain_crash);
    without_exceptions(device.kernels, device.report,
                       [&] { report_crash(device, address, in_device); });
    alarm(0);
    if (!in_device) device.lock.unlock();
  }
  device.signals.pass_on(signal, info, context);
}

void on_trap(int signal, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  if (!handled_device->watch.on_step(*static_cast<ucontext_t*>(context))) {
    handled_device->signals.pass_on(signal, info, context);
  }
  errno = saved_errno;
}

void on_trapped_system_call(int signal, siginfo_t* info, void* context) {
  if (!is_trapped_system_call(*info)) return handled_device->signals.pass_on(signal, info, context);
  auto& registers = *static_cast<ucontext_t*>(context);
  set_call_result(registers, make_system_call(trapped_call(info->si_syscall, registers)));
}

void on_stop_request(int signal, siginfo_t* info, void*) {
  Device& device = *handled_device;
  StopRequest& stop = device.kernels.stop;
  if (stop.requested) return;
  stop.signal = info->si_code == SI_TIMER ? 0 : signal;
  stop.requested = true;
  die_after(seconds_to_explain);
  if (stop.kernel_running) return;  // the kernel ends early, and says where its threads are
  seize(device.lock);
  const CallSite site = ApiCall::active() != nullptr ? ApiCall::active()->site : CallSite::here();
  const char* const doing =
      ApiCall::active() != nullptr ? "the host was in a call to CUDA" : "host code was running";
  device.report.end_on_request(fmt::format("{}{}.", doing, at(site.location())), stop.signal);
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

void start_handling_signals(Device& device) {
  handled_device = &device;
  device.signals.add(SIGSEGV, on_segmentation_fault, true);
  device.signals.add(SIGTRAP, on_trap, true);
  device.signals.add(SIGSYS, on_trapped_system_call, true);
  device.signals.add(SIGTERM, on_stop_request, device.settings.quiet);
  device.signals.add(SIGINT, on_stop_request, false);
  device.signals.renew();
  if (device.settings.time_limit > 0) start_time_limit(device.settings.time_limit);
}

}  // namespace course::device
