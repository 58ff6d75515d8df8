/// @file
/// Marks in the formats that other programs read. docs/teaching.md describes each.
#pragma once

#include <string>
#include <vector>

#include "cli/teaching/submission.hpp"

namespace course::cli {

/// `{"submissions": [{"name": ..., "lessons": [...]}]}`.
std::string class_json(const std::vector<Marks>& students);

/// One row for each student. No name can be taken for a formula.
std::string class_csv(const std::vector<Marks>& students);

/// One test suite for each student and lesson.
std::string class_junit(const std::vector<Marks>& students);

/// Gradescope's results.json.
std::string gradescope_json(const Marks& student);

/// What GitHub's autograding-grading-reporter action takes from a runner, before base64.
std::string classroom_json(const Marks& student);

}  // namespace course::cli
