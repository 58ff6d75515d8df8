/// @file
/// Reads from a failed build which of the toolkit's optional parts the program needs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace course::cli {

struct Lack {
  std::string package;             ///< What to fetch, if anything: "headers" or "nvrtc"
  std::vector<std::string> flags;  ///< What to add for nvcc

  bool operator==(const Lack&) const = default;
};

/// One for each part that nvcc's messages show to be missing.
std::vector<Lack> lacks_of_build(std::string_view nvcc_output);

/// Fetches and adds what the build lacked. False if there is nothing new to try.
bool add_missing_flags(std::vector<std::string>& flags, std::string_view nvcc_output);

}  // namespace course::cli
