/// @file
/// Watchpoints. One on global or shared memory watches an address, for every thread. One on
/// anything else watches an expression, in one thread and one function.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "debugger/agent/hit.hpp"
#include "debugger/kernel/thread.hpp"
#include "debugger/values/expression.hpp"

namespace course::debugger {

class Watchpoints {
 public:
  /// Throws Error.
  void add(const Query& query, const Thread& thread, const History& history);
  void enable_only(const std::vector<int>& numbers);
  /// Only a watchpoint on global memory outlives its launch.
  void end_launch(int launch);
  /// After a step backwards, a watchpoint also sees what came before it was set.
  void set_no_later_than(int launch, Time time);
  std::vector<int> take_expired() { return std::exchange(expired_, {}); }

  void note_access(const Timeline& timeline, const sim::Request& request, sim::AccessGroup group);
  /// Call this whenever the timeline has moved without calls of check().
  void forget_values();

  [[nodiscard]] bool any() const { return !all_.empty(); }
  /// Looks at what the instruction before this one has done. Unless the search is `in_the_past`, a
  /// watchpoint ignores what came before it was set.
  std::optional<Hit> check(const Timeline& timeline, const History& history, bool in_the_past);

 private:
  struct Watchpoint {
    int number = 0;
    bool enabled = true, of_reads = false, of_writes = false;
    int launch = 0;
    Time since = 0;
    ThreadId owner;

    Value place;  ///< It has an address if that is what is watched.
    Expression expression;
    std::size_t depth = 0;
    const Scope* function = nullptr;

    std::optional<Value> before;
    ThreadId accessor;  ///< With `before`, for an address
    std::uint32_t accessed_at = 0;
    Time accessed_when = 0;

    [[nodiscard]] bool is_global() const {
      return place.address && sim::space_of(*place.address) == sim::Space::global;
    }
  };

  static std::optional<Hit> check_address(Watchpoint& watchpoint, const Timeline& timeline);
  static std::optional<Hit> check_expression(Watchpoint& watchpoint, const Timeline& timeline,
                                             const History& history);

  std::vector<Watchpoint> all_;
  std::vector<int> expired_;
};

}  // namespace course::debugger
