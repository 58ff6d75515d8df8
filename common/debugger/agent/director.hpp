/// @file
/// Steers one launch: runs it to a stop, answers the session there, and makes the next move.
#pragma once

#include <optional>
#include <set>

#include "debugger/agent/breakpoints.hpp"
#include "debugger/agent/findings.hpp"
#include "debugger/agent/stepper.hpp"

namespace course::debugger {

class Director {
 public:
  Director(Agent& agent, Timeline& timeline);

  /// Returns when the launch has ended.
  void run();

 private:
  /// Where a move began.
  struct Origin {
    std::uint32_t pc = 0;
    std::size_t depth = 0;
    const Scope* function = nullptr;
  };

  // These give no hit if the launch has ended.
  std::optional<Hit> make(const Move& move);
  std::optional<Hit> resume();
  std::optional<Hit> step(const Move& move);
  /// Runs until something stops the launch, or `goal` holds, which gives `Reason::step`.
  std::optional<Hit> run_until(const std::function<bool()>& goal);
  Hit go_back(const Move& move);

  std::optional<Hit> check_traps();
  [[nodiscard]] std::optional<Hit> stay(Stop::Reason reason, std::string message) const;
  [[nodiscard]] Origin origin() const;
  [[nodiscard]] Stop describe(const Hit& hit, const Move& move, const Origin& from);
  Move serve();

  Agent& agent_;
  Timeline& timeline_;
  Breakpoints breakpoints_;
  FindingWatch findings_;

  std::optional<ThreadId> focus_;
  /// The last stop was at a moment that matters, such as a finding, and not just at a line.
  bool stays_in_place_ = false;
  /// A change of focus passes breakpoints in silence. The next `continue` begins here, so that none
  /// is missed.
  std::optional<Time> unseen_from_;
  /// While it makes up for that: where the focus had got to.
  Time focus_time_ = 0;
  std::set<Time> stops_shown_;
  std::optional<Value> returned_;
};

}  // namespace course::debugger
