/// @file
/// Answers the requests of an editor that do not let the program run. Each function takes a
/// request's arguments, and gives the body of its response or throws Error.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "debugger/dap/connection.hpp"
#include "debugger/session/session.hpp"

namespace course::debugger {

/// The editor sees one thread: that in focus.
inline constexpr int focus_thread = 1;

class EditorView {
 public:
  explicit EditorView(Session& session) : session_(session) {}

  /// A reference to variables lasts only until the program moves.
  void forget_references() { references_.clear(); }

  Json set_breakpoints(const Json& arguments);
  Json set_function_breakpoints(const Json& arguments);
  Json data_breakpoint_info(const Json& arguments);
  Json set_data_breakpoints(const Json& arguments);
  Json threads(const Json& arguments);
  Json stack_trace(const Json& arguments);
  Json scopes(const Json& arguments);
  Json variables(const Json& arguments);
  Json evaluate(const Json& arguments);

  /// The level of the frame that a request names.
  [[nodiscard]] int level_in(const Json& arguments) const;

 private:
  /// Replaces the breakpoints of one group with those that `add` makes from each of `wanted`.
  Json replace_group(const std::string& group, const Json& wanted,
                     const std::function<const Breakpoint&(const Json&)>& add);
  int reference_to(Query query, int level);
  int reference_to(const NamedValue& value, int level);
  [[nodiscard]] const Query& referenced(const Json& arguments) const;
  std::vector<NamedValue> values_in(const Query& query);

  Session& session_;
  std::map<std::string, std::vector<int>> groups_;
  std::vector<Query> references_;
};

}  // namespace course::debugger
