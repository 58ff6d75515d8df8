/// @file
/// The cache of all that the compilers make, keyed on their versions and on their inputs.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace course::toolchain {

/// What nvcc and the host compiler print for `--version`. They are asked once in each process.
const std::string& compiler_versions();

/// Everything but the compilers that decides what a build makes.
struct Recipe {
  std::vector<std::string> argv;
  std::map<std::string, std::string> files;  ///< The names and texts of the sources
  std::string other_inputs;  ///< Changes when a header or library outside `files` does
};

struct Cache {
  std::filesystem::path folder;
  std::string versions;  ///< From compiler_versions()

  /// The folder with the recipe's products. Unless the cache has it, `build` is called with a new
  /// folder that holds the recipe's files, and says whether what it made there is worth keeping.
  /// Safe between threads and processes, and after a kill at any moment.
  std::filesystem::path entry(const Recipe& recipe,
                              const std::function<bool(const std::filesystem::path&)>& build) const;
};

}  // namespace course::toolchain
