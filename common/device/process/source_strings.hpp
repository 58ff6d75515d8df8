/// \file
/// The source text that a program compiles at run time.
#pragma once

#include <string>

namespace course::device {

/// Keeps a source for findings to quote, and gives the text to compile. If its name already stands
/// for other text, a #line directive gives it a new one.
std::string kept_source(const std::string& text, const std::string& name);

}  // namespace course::device
