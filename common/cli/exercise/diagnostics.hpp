/// @file
/// Cuts the output of a failed build down to what a learner should read first.
#pragma once

#include <filesystem>
#include <string>

#include "cli/exercise/answer.hpp"
#include "cli/exercise/result.hpp"

namespace course::cli {

/// The compiler's first error, with its place written as `folder/name.cu:9:`.
std::string first_compile_error(const std::string& output, const Answer& answer);

/// Whether ptxas refused a line of PTX, for which only an asm statement can be at fault.
bool refuses_ptx(const std::string& output);

/// Words that refusal as a compiler's error at the statement. nvcc ran in `folder`, with `--keep`.
std::string at_asm_statement(const std::string& output, const std::filesystem::path& folder);

/// The first few warnings, each once, but not those about unused names: a starter has many.
std::string first_warnings(const std::string& output, const Answer& answer);

/// What the linker missed or found twice.
std::string explain_link_error(const std::string& output);

/// Puts any stray characters and swallowed lines of the answer before the failure that they are
/// likeliest to explain. A result that passed stays as it is.
void point_out_strays(const Exercise& exercise, const Answer& answer, ExerciseResult& result);

}  // namespace course::cli
