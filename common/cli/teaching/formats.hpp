/// @file
/// Marks in the formats that other programs read. docs/teaching.md describes each.
#pragma once

#include <string>
#include <vector>

#include "cli/teaching/marks.hpp"

namespace course::cli {

/// `{"submissions": [{"name": ..., "lessons": [...]}], "left_out": [...]}`.
std::string class_json(const std::vector<Marks>& students,
                       const std::vector<std::string>& left_out = {});

/// One entry of those submissions.
std::string submission_json(const Marks& student);

/// One row for each student. Each name is unique, and stays as it is in a spreadsheet.
std::string class_csv(const std::vector<Marks>& students);

/// One test suite for each student and lesson.
std::string class_junit(const std::vector<Marks>& students);

/// Gradescope's results.json.
std::string gradescope_json(const Marks& student);

/// What GitHub's autograding-grading-reporter action takes from a runner, before base64.
std::string classroom_json(const Marks& student);

}  // namespace course::cli
