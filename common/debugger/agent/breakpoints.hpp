/// @file
/// The breakpoints of one launch.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "debugger/agent/agent.hpp"

namespace course::debugger {

class Breakpoints {
 public:
  Breakpoints(const Agent& agent, const Timeline& timeline) : agent_(agent), timeline_(timeline) {}

  /// Follows the changes that the session has made.
  void update();

  [[nodiscard]] bool any_here() const { return is_set_[timeline_.now().pc] != 0; }
  /// The first breakpoint at this instruction whose condition holds, in `preferred` if it can.
  /// With `once`, one without a condition counts only if it is the first to make this pass.
  [[nodiscard]] std::optional<Hit> check(const ThreadId& preferred, bool once) const;

  /// On a GPU all warps come to a breakpoint at about the same time, and it stops them once. Here
  /// they come one after the other. So once a warp has been shown at its nth pass through an
  /// instruction, the others make theirs in silence.
  void note_pass_shown();
  void forget_passes_after(Time time);

 private:
  struct Placed {
    int number = 0;
    std::optional<Expression> condition;
    std::string error;  ///< Why the condition cannot be parsed here
  };

  [[nodiscard]] std::optional<Hit> check_condition(const Placed& placed) const;

  const Agent& agent_;
  const Timeline& timeline_;
  std::optional<unsigned> version_;
  std::vector<char> is_set_;
  std::multimap<std::uint32_t, Placed> placed_;
  std::map<std::uint32_t, std::vector<Time>> shown_;  ///< When each pass through a pc was shown
};

}  // namespace course::debugger
