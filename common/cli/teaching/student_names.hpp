/// @file
/// Students' names as tables, spreadsheets and file systems can hold them.
#pragma once

#include <string>
#include <vector>

#include "cli/teaching/marks.hpp"

namespace course::cli {

struct UniqueName {
  std::string text;     ///< One line of valid UTF-8, and fit to name a folder
  bool shared = false;  ///< Another student's name reads the same, so one of them has a number
};

/// A name for each student that no other has, even to a reader or a program that ignores case,
/// spaces at the ends, the width of characters and invisible ones. The second "ada" is "ada (2)".
std::vector<UniqueName> unique_names(const std::vector<Marks>& students);

/// Whether a spreadsheet would show this text as something else: a formula's result, a date, TRUE,
/// or a number with other digits.
bool changes_in_a_spreadsheet(const std::string& text);

}  // namespace course::cli
