/// \file
/// Keeps the simulator's signal handlers installed, in front of the program's own.
#pragma once

#include <array>
#include <csignal>
#include <vector>

namespace course::device {

class SignalClaims {
 public:
  using Handler = void (*)(int, siginfo_t*, void*);

  /// Asks for a handler, which renew() installs. If the program handles the signal itself, ours
  /// takes its place only with `over_programs_own`.
  void add(int signal, Handler handler, bool over_programs_own) {
    claims_.push_back({signal, handler, over_programs_own});
  }
  /// Installs the handlers, again if the program has replaced them, as test frameworks do.
  void renew();
  /// Gives a signal that is not the simulator's to the program's handler, or dies by it.
  void pass_on(int signal, siginfo_t* info, void* context) const;

 private:
  struct Claim {
    int signal;
    Handler handler;
    bool over_programs_own;
  };

  std::vector<Claim> claims_;
  std::array<struct sigaction, NSIG> programs_actions_{};
};

}  // namespace course::device
