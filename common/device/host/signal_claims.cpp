#include "device/host/signal_claims.hpp"

#include <unistd.h>

#include <cstddef>

namespace course::device {
namespace {

/// Handlers get a stack of their own, so that they still run after a stack overflow in host code.
void give_signals_a_stack() {
  static std::array<std::byte, 1 << 20> memory;
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_DISABLE) == 0 && stack.ss_size >= memory.size()) return;
  stack = {.ss_sp = memory.data(), .ss_size = memory.size()};
  sigaltstack(&stack, nullptr);
}

}  // namespace

void SignalClaims::renew() {
  if (!claims_.empty() && gettid() == getpid()) give_signals_a_stack();
  for (const auto& [signal, handler, over_programs_own] : claims_) {
    struct sigaction current{};
    sigaction(signal, nullptr, &current);
    if (current.sa_sigaction == handler) continue;
    if (current.sa_handler != SIG_DFL && !over_programs_own) continue;
    programs_actions_[signal] = current;
    struct sigaction ours{};
    ours.sa_sigaction = handler;
    ours.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
    // This handler makes a system call, during which another handler may make one of its own.
    if (signal == SIGSYS) ours.sa_flags |= SA_NODEFER;
    sigaction(signal, &ours, nullptr);
  }
}

void SignalClaims::pass_on(int signal, siginfo_t* info, void* context) const {
  const struct sigaction theirs = programs_actions_[signal];
  // The program's handler may raise the signal again (si_code <= 0). Passing that on would loop.
  if (theirs.sa_handler == SIG_DFL || theirs.sa_handler == SIG_IGN || info->si_code <= 0) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  } else if ((theirs.sa_flags & SA_SIGINFO) != 0) {
    theirs.sa_sigaction(signal, info, context);
  } else {
    theirs.sa_handler(signal);
  }
}

}  // namespace course::device
