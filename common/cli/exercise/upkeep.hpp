/// @file
/// Rules that keep an exercise's folders in step. Each function returns the problems that it finds.
#pragma once

#include <string>
#include <vector>

#include "cli/exercise/answer.hpp"
#include "cli/exercise/variants.hpp"

namespace course::cli {

using Problems = std::vector<std::string>;

/// Outside its gaps, each line of the starter must stand in the solution, in order.
/// A gap runs from a line with TODO to the next blank line.
Problems starter_drift(const std::string& file, const std::string& starter,
                       const std::string& solution);

/// Enough right and wrong answers, all different, and no drift.
Problems check_variant_list(const Exercise& exercise, const std::vector<Variant>& variants);

/// The learner's folder holds the untouched starter, a README, and hints for every check.
Problems check_learner_folder(const Exercise& exercise);

/// Makes the pristine starter a copy of what is in the learner's folder.
void save_starter(const Exercise& exercise);

}  // namespace course::cli
