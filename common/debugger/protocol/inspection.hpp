/// @file
/// Answers the queries that are about one expression or one scope. The session does so itself while
/// no kernel is stopped.
#pragma once

#include "debugger/protocol/messages.hpp"
#include "debugger/values/expression.hpp"

namespace course::debugger {

/// Parses and evaluates. Throws Error, as does inspect().
Value value_of_text(std::string_view text, Context& context, const History& history);

/// For the kinds from `print` to `arguments`.
Answer inspect(const Query& query, Context& context, History& history);

}  // namespace course::debugger
