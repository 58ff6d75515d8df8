/// @file
/// Stops a launch at a finding, in the thread that made it and before the instruction that did.
#pragma once

#include <optional>
#include <set>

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

  /// For when there is news. If the last instruction has made a finding that has not been shown, or
  /// has failed an assertion, this goes back to it. Otherwise the timeline is left as it is.
  std::optional<Hit> check_news();
  /// The same for a launch that has ended, since faults and some checks show only then.
  std::optional<Hit> check_result();

 private:
  [[nodiscard]] std::vector<sim::Finding> findings_so_far() const;
  [[nodiscard]] std::optional<ThreadId> culprit_of(const sim::Finding& finding) const;
  [[nodiscard]] Time time_of(const sim::Finding& finding);
  Hit show(const sim::Finding& finding, Time time);
  Hit show(std::string message, std::optional<ThreadId> culprit, Time time);
  std::optional<Hit> show_last_words(const std::string& words, Time time);

  Agent& agent_;
  Timeline& timeline_;
  std::size_t mistakes_ = 0, words_ = 0;
  bool has_shown_words_ = false;
  std::set<FindingKey> after_effects_;
};

}  // namespace course::debugger
