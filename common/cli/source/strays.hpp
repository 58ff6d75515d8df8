/// @file
/// Finds what makes a source file or a script mean something else to a tool than to its reader: a
/// full-width or invisible character in code, a space that make or the shell minds, or a
/// comment that swallows the next line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace course::cli {

/// A message for each of the first few lines with such a slip, which begins `name.cu:9:`. The
/// file's name tells its language. Answer sheets have none, since as_ascii() reads those.
std::vector<std::string> describe_strays(const std::string& file, std::string_view text);

/// Only the comments that swallow a line, which is the one slip that a compiler lets through.
std::vector<std::string> describe_swallowed_lines(const std::string& file, std::string_view cpp);

}  // namespace course::cli
