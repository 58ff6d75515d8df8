/// @file
/// Where a check finds the packages that its exercise lists in `needs`.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/process.hpp"

namespace course::grading {

/// The environment variable in which `course` passes a package's folder to a check.
inline std::string folder_variable(std::string_view need) {
  return "COURSE_CHECK_FOLDER_" + std::string(need);
}

/// The folder of a need that is no library. That of "pytorch" has bin/python.
inline std::filesystem::path needed_folder(std::string_view need) {
  return support::environment_variable(folder_variable(need).c_str()).value();
}

}  // namespace course::grading
