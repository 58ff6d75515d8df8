/// @file
/// Literals and constant expressions.
#pragma once

#include <cstdint>

#include "ptx/lexer.hpp"
#include "ptx/module.hpp"

namespace course::ptx {

struct Constant {
  Operand::Kind kind = Operand::Kind::integer;  ///< integer, float32 or float64
  std::uint64_t bits = 0;
  bool is_unsigned = false;

  [[nodiscard]] double real() const;
};

/// Whether the next token is a name, and not the one constant that is written like one.
inline bool at_name(const Lexer& lexer) {
  return lexer.at(Token::Kind::name) && !lexer.at("WARP_SZ");
}

/// Reads an expression with C's operators, and works it out.
Constant parse_constant(Lexer& lexer);
std::int64_t parse_integer(Lexer& lexer);
/// Reads one integer literal, which may be no more than `limit`.
std::uint64_t parse_count(Lexer& lexer, std::uint64_t limit);
/// Reads the `+ 8` or `- 8` after a name, if it is there.
std::int64_t parse_offset(Lexer& lexer);

}  // namespace course::ptx
