/// @file
/// What an exercise needs beyond the runtime: libraries to link, and packages to fetch first.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/process.hpp"

namespace course::cli {

/// One word of `needs` in an exercise's settings.
struct Need {
  std::string_view name;
  std::string_view package;  ///< The arguments of `scripts/course fetch`, if it must be fetched
  std::string_view library;  ///< What the answer is linked with, if anything
};

std::span<const Need> known_needs();

/// How an answer with some needs is compiled, linked and run. nvcc and the host compiler both take
/// these flags.
struct Provisions {
  std::vector<std::string> compile_flags;
  std::vector<std::string> link_flags;
  support::Environment environment;  ///< Tells the checks where each package is
};

/// Fetches what is missing, once in each process. Safe to call from several threads.
Provisions provide(const std::vector<Need>& needs);

}  // namespace course::cli
