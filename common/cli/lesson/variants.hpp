/// @file
/// The right and wrong answers in a lesson's answers.toml.
#pragma once

#include <string>
#include <vector>

#include "cli/lesson/answer.hpp"

namespace course::cli {

struct Variant {
  std::string name;
  Answer answer;
  bool right = false;
  std::string check;  ///< The check that a wrong answer must fail
  std::vector<std::string> says;
  std::vector<std::string> passes;
  std::vector<std::string> fails;
};

/// "solution", "starter", and then the answers of the file, in its order.
std::vector<Variant> read_variants(const Lesson& lesson);

/// Replaces the one place where `old_text` occurs, in `file` or, if that is empty, in any of the
/// `editable` files. `[...]` in it matches as little as it can. Throws unless it occurs once.
void apply_edit(Files& files, const std::vector<std::string>& editable, const std::string& file,
                const std::string& old_text, const std::string& new_text);

}  // namespace course::cli
