/// @file
/// One run of the program, and the socket to the agent inside it.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "debugger/protocol/channel.hpp"
#include "support/child.hpp"

namespace course::debugger {

/// Destroying it kills the program.
class Inferior {
 public:
  /// The agent finds `traps` waiting, before its first launch.
  Inferior(support::Process process, const Traps& traps);

  void send(const Request& request) const { channel_.send(encode(request)); }
  void signal(int number) const { child_->signal(number); }

  /// Waits a moment for a reply, or until `also` can be read. Captured output goes to `print`.
  std::optional<Reply> poll_reply(int also, const std::function<void(std::string_view)>& print);
  /// Set once the program has ended, and all its output has been passed on.
  [[nodiscard]] const std::optional<support::Outcome>& outcome() const { return outcome_; }

 private:
  support::Descriptor socket_;
  Channel channel_{-1, -1};
  std::optional<support::Child> child_;
  std::optional<support::Outcome> outcome_;
};

}  // namespace course::debugger
