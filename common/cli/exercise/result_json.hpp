/// @file
/// Results in the JSON of docs/commands.md.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "cli/exercise/result.hpp"

namespace course::cli {

/// `{"lessons": [...]}`.
nlohmann::json lessons_json(const std::vector<ExerciseResult>& results);

/// Indented, and valid even if a string in it is not UTF-8.
std::string json_text(const nlohmann::json& json);

/// The two together, for a file that would rather not compile the JSON library.
std::string results_as_json(const std::vector<ExerciseResult>& results);

}  // namespace course::cli
