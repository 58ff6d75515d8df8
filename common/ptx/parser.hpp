/// @file
/// Reads PTX text.
#pragma once

#include <string_view>

#include "ptx/error.hpp"
#include "ptx/module.hpp"

namespace course::ptx {

/// Throws ParseError, except for a fault inside a function's body: see Function::error.
Module parse(std::string_view text);

}  // namespace course::ptx
