/// @file
/// Packages that only some programs need, which `scripts/course fetch` installs on first use.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace course::cli {

/// Installs "headers", "nvrtc", "cupti", "cublas", or "python" with `more` packages, unless that is
/// done already, and gives its folder. Progress goes to stderr. Throws if it fails.
std::filesystem::path fetch(const std::string& name, const std::vector<std::string>& more = {});

struct LibraryFolders {
  std::filesystem::path include, lib;
};

/// Where "nvrtc" or "cupti" is: in the toolkit if that has it, and otherwise fetched.
LibraryFolders find_or_fetch(const std::string& name);

/// A link to the folder of "headers" or "nvrtc", which exists once they have been fetched.
std::filesystem::path fetched_link(const std::string& name);

}  // namespace course::cli
