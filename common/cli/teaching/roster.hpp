/// @file
/// Who is in a class folder.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/teaching/file_names.hpp"

namespace course::cli {

struct Student {
  std::string name;
  std::vector<std::filesystem::path> entries;  ///< One folder, one archive, or loose files
  std::vector<std::string> warnings;
};

struct Roster {
  std::vector<Student> students;      ///< By name
  std::vector<std::string> left_out;  ///< Loose files that are no answer and name no student
};

/// Every folder and archive is a student, and so are loose files that start with one name.
/// Throws if there is no student.
Roster read_roster(const std::filesystem::path& folder, const CourseNames& names);

}  // namespace course::cli
