/// @file
/// Stops a launch at a finding, in the thread that made it and before the instruction that did.
#pragma once

#include <optional>

#include "debugger/agent/agent.hpp"

namespace course::debugger {

class FindingWatch {
 public:
  FindingWatch(Agent& agent, Timeline& timeline) : agent_(agent), timeline_(timeline) {}

  /// Passes over what the checks have found up to now.
  void catch_up();
  [[nodiscard]] bool has_news() const {
    const sim::Core& core = timeline_.now().warp->core;
    return core.checks.mistakes.entries().size() != mistakes_ || core.error_output.size() != words_;
  }
  /// Whether the last instruction has made a finding that has not been shown, or has failed an
  /// assertion.
  bool check();
  /// The same for a launch that has ended, since faults and some checks show only then.
  bool check_result();

  /// Goes back to the instruction behind what either of those has found.
  Hit go_to_cause();

 private:
  bool take_first_new(const std::vector<sim::Finding>& findings);
  bool take_last_words(const std::string& words);
  [[nodiscard]] Time find_culprit();

  Agent& agent_;
  Timeline& timeline_;
  std::size_t mistakes_ = 0, words_ = 0;
  bool has_shown_words_ = false;

  std::string message_;
  std::optional<ThreadId> culprit_;
  model::Location location_;
};

}  // namespace course::debugger
