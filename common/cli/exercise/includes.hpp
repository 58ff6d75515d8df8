/// @file
/// What a source of an answer may include.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "cli/exercise/answer.hpp"

namespace course::cli {

/// The source and the files that it could include, so that editing another one costs it nothing.
Files inputs_of(const std::string& source, const Files& files);

/// A file in a compiler's list of dependencies (-MD) that an answer has no business with: a
/// solution, another answer, or a header of the grader. The list lies in the entry of the cache in
/// which the answer was compiled.
std::optional<std::string> foreign_include(const std::filesystem::path& dependencies,
                                           const Answer& answer);

}  // namespace course::cli
