/// @file
/// The functions and instructions of a PTX text as they are written, with their source lines.
/// Unlike parse(), this resolves no name and refuses nothing, so it also serves for PTX that the
/// simulator or ptxas would not take.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/module.hpp"

namespace course::ptx {

struct Outline {
  struct Instruction {
    std::string label;  ///< The last label before it, if any
    std::string text;   ///< On one line, without comments or the semicolon
    int ptx_line = 0;   ///< The line on which it ends
    int position = -1;  ///< Index into `positions`, or -1
  };

  struct Function {
    std::string name;
    bool is_kernel = false;
    std::vector<Instruction> body;
  };

  std::vector<Function> functions;  ///< Those that have a body
  std::map<int, int> locs;          ///< The line of each `.loc`, and its index into `positions`
  std::vector<SourcePosition> positions;
  std::vector<std::string> files;  ///< Has an element for the file of every position

  /// The position that the last `.loc` on or above a line of the text gives, or null.
  [[nodiscard]] const SourcePosition* position_of_line(int ptx_line) const;
};

Outline read_outline(std::string_view text);

}  // namespace course::ptx
