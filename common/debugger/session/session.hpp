/// @file
/// All that the prompt and the Debug Adapter Protocol have in common: the breakpoints, and the
/// program with its state. Its functions throw Error.
#pragma once

#include <csignal>
#include <functional>
#include <map>
#include <optional>
#include <variant>

#include "debugger/session/inferior.hpp"
#include "debugger/session/sources.hpp"
#include "debugger/values/expression.hpp"
#include "model/exit_code.hpp"

namespace course::debugger {

struct Breakpoint : Trap {
  enum class Kind : std::uint8_t { code, write, read, access };
  Kind kind = Kind::code;
  std::string watched;  ///< A watchpoint's expression
  bool is_temporary = false, is_enabled = true;
  int hits = 0, to_ignore = 0;
  std::vector<const Spot*> spots;  ///< Empty if it is pending
};

/// The program has been interrupted while no kernel was running.
struct HostPause {};
struct Exit {
  support::Outcome outcome;
};
using Event = std::variant<Stop, HostPause, Exit>;

/// Set by Ctrl-C, or by a request to pause. Clear it before each command.
extern volatile std::sig_atomic_t interrupt_requested;

class Session {
 public:
  explicit Session(Target program) : target(std::move(program)), sources(target) {}

  const Breakpoint& add_breakpoint(Where where, const std::string& condition, bool is_temporary);
  const Breakpoint& add_watchpoint(const std::string& expression, Breakpoint::Kind kind);
  void set_condition(Breakpoint& breakpoint, const std::string& condition);
  Breakpoint& breakpoint(int number);
  /// Call it after a change to `breakpoints`.
  void send_traps() const;

  /// Starts the program anew. This and move() return once it stops or ends.
  Event run();
  Event move(Move wanted);
  void require_can_move(const Move& wanted) const;
  void kill();

  /// Sets the query's frame to the selected one, unless one is given.
  Answer ask(Query query, std::optional<int> in_frame = {});
  /// Evaluates an expression, and keeps it as `$values_printed`.
  std::string print(const std::string& expression, char format);

  [[nodiscard]] bool is_alive() const { return inferior_.has_value(); }
  [[nodiscard]] bool is_running() const { return is_running_; }
  /// Null unless a kernel is stopped.
  [[nodiscard]] const Stop* stop() const { return stop_ ? &*stop_ : nullptr; }
  /// As `course run` would judge what has been seen of the last run.
  [[nodiscard]] model::ExitCode verdict(bool strict) const;

  Target target;
  Sources sources;
  std::map<int, Breakpoint> breakpoints;
  bool allows_pending = false;
  int frame = 0;  ///< The selected one
  int values_printed = 0;
  /// The breakpoint or watchpoint of the last stop, which may have been deleted by now.
  Breakpoint last_hit;

  std::function<void(std::string_view)> on_output;
  std::function<void(const Event&)> on_event;
  /// While the program runs: called many times a second, and whenever the descriptor can be read.
  std::function<void()> while_running;
  int wakeup_descriptor = -1;

 private:
  Event finish_move();
  Event wait();
  /// False if the stop is to be ignored.
  bool take_stop(Stop& next);
  [[nodiscard]] Traps traps() const;

  std::optional<Inferior> inferior_;
  std::optional<Stop> stop_;
  bool is_running_ = false, is_paused_in_host_ = false, has_failed_ = false;
  int last_number_ = 0;
  History history_;
};

}  // namespace course::debugger
