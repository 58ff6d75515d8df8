/// @file
/// Reads the body of a function.
#pragma once

#include "ptx/lexer.hpp"
#include "ptx/module.hpp"

namespace course::ptx {

/// Reads from the opening brace to just past the closing one. `function` has its parameters.
void parse_body(Lexer& lexer, Function& function);

}  // namespace course::ptx
