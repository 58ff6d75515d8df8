/// @file
/// Reads from a failed build which of the toolkit's optional parts the program needs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/process.hpp"

namespace course::cli {

struct Lack {
  std::string package;             ///< What to fetch, if anything: "headers" or "nvrtc"
  std::vector<std::string> flags;  ///< What to add for nvcc

  bool operator==(const Lack&) const = default;
};

/// One for each part that nvcc's messages show to be missing.
std::vector<Lack> lacks_of_build(std::string_view nvcc_output);

/// Runs nvcc, and again with whatever it turns out to lack fetched and added to its arguments.
support::Outcome run_with_missing_flags(support::Process& nvcc);

}  // namespace course::cli
