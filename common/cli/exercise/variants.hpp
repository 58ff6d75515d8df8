/// @file
/// The right and wrong answers in an exercise's answers.toml, and the mutants in its mutants.toml.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/exercise/answer.hpp"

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
std::vector<Variant> read_variants(const Exercise& exercise);

/// Keeps the solution, the starter and `count` of the other answers, which `seed` chooses. Their
/// order stays. Returns how many were left out.
std::size_t keep_sample(std::vector<Variant>& variants, std::size_t count, std::uint64_t seed);

/// The name of each mutant that is known to be as good as the solution, and the reason.
std::map<std::string, std::string> read_equivalent_mutants(const Exercise& exercise);

/// The answer with the exercise's simulated GPU as its only architecture, which compiles in a
/// quarter less time than the usual list. Nothing if it has no list with that GPU in it.
std::optional<Answer> for_one_gpu(const Exercise& exercise, Answer answer);

/// Replaces the one place where `old_text` occurs, in `file` or, if that is empty, in any of the
/// `editable` files. `[...]` in it matches as little as it can. Throws unless it occurs once.
void apply_edit(Files& files, const std::vector<std::string>& editable, const std::string& file,
                const std::string& old_text, const std::string& new_text);

}  // namespace course::cli
