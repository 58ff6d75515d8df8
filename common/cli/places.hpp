/// @file
/// Where things are, in a checkout or in an installed copy.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace course::cli {

/// False in an installed copy, which has no lessons and no build folder.
bool in_checkout();

/// The top of the checkout. Throws in an installed copy.
std::filesystem::path course_root();

/// The CMake build folder that this program is in. Throws in an installed copy.
std::filesystem::path build_folder();

/// Brings CMake targets up to date, holding the build folder's lock. Does nothing when installed.
void build_targets(const std::vector<std::string>& targets);

/// The simulator library, built first if need be.
std::filesystem::path simulator_library();

/// The folder that holds `course/cuda_check.hpp`, for the compiler's -I.
std::filesystem::path course_include_folder();

/// The value of a variable such as PATH, with this folder before its others.
std::string put_first(const std::filesystem::path& folder, const char* variable);

/// A path from the top of the checkout: "lessons/02-bounds".
std::string path_in_course(const std::filesystem::path& path);

/// A path as the user should see it: relative to the working directory if it is inside that.
std::string shown_path(const std::filesystem::path& path);

}  // namespace course::cli
