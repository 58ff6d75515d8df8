/// @file
/// Tells the code of a C++ file from its comments and strings, as the preprocessor does.
#pragma once

#include <string_view>
#include <vector>

namespace course::cli {

struct Span {
  enum class Kind {
    code,          ///< Also the strings of an asm statement, which are code for ptxas
    line_comment,  ///< With any lines that a backslash joins to it, and without its line break
    block_comment,
    literal,     ///< A string or a character, with its quotes
    header_name  ///< The "name" after #include, with its quotes
  };
  Kind kind;
  std::string_view text;
};

/// The spans of `source` in order. Together they are all of it.
std::vector<Span> spans_of(std::string_view source);

}  // namespace course::cli
