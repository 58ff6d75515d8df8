/// @file
/// Finds the instructions that a breakpoint's function or line stands for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "debugger/symbols/module.hpp"

namespace course::debugger {

/// As the name of a function, it stands for every kernel.
inline constexpr const char* any_kernel = "<any kernel>";

/// Either a function, or a file and a line.
struct Where {
  std::string function;
  std::string file;  ///< The end of its path is enough.
  int line = 0;
};

bool is_same_file(std::string_view path, std::string_view wanted);

/// One spot in each copy of the code, since templates and inlining make several. A line without
/// code stands for the next line of the same function that has some.
std::vector<const Spot*> find_spots(const Module& module, const Where& where);

}  // namespace course::debugger
