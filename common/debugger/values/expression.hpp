/// @file
/// C expressions, with gdb's `@` for arrays, its `$` history, and PTX registers such as `%r1`.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "debugger/values/value.hpp"

namespace course::debugger {

struct Expression {
  enum class Kind : std::uint8_t {
    literal,
    name,
    history,  ///< `text` is "$", "$$", "$$2" or "$3"
    type,     ///< Only under sizeof, or on its own for whatis
    unary,
    binary,
    conditional,
    member,
    cast,
    size,
  };
  Kind kind{};
  std::string text;  ///< A name or an operator
  std::vector<Expression> operands;
  Value value;  ///< A literal. Only the type, for a cast or a type.
};

/// The values that have been printed. It has gaps, since each process keeps only its own.
struct History {
  std::map<int, Value> values;
  int last = 0;
};

// All of these throw Error.

/// The context tells the names of types from those of variables.
Expression parse_expression(std::string_view text, const Context& context);

Value evaluate(const Expression& expression, Context& context, const History& printed);

/// Throws for the first name that the context lacks.
void require_names(const Expression& expression, Context& context);

}  // namespace course::debugger
