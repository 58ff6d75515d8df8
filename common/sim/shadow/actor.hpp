/// @file
/// Who did something, and where.
#pragma once

#include <cstdint>

namespace course::sim {

inline constexpr std::uint32_t no_site = ~0U;

/// A thread at a line.
struct Actor {
  std::uint64_t block = 0;
  std::uint32_t thread = 0, site = 0;
};

}  // namespace course::sim
