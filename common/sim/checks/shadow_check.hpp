/// @file
/// Compares an access, byte by byte, with the earlier ones that a region's shadow remembers.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "sim/shadow/mistakes.hpp"

namespace course::sim {

class Warp;

/// Races that are not reported yet, each with the lane that made the access.
using SpeculativeRaces = std::vector<std::pair<unsigned, Mistake>>;

/// Reports the races of an access, and records it in shadow memory. Given `values`, it also makes
/// the store. Given `speculative`, it records nothing, and adds the races to that list instead.
void check_in_shadow(Warp& warp, AccessGroup group, Record access,
                     const std::byte* values = nullptr, SpeculativeRaces* speculative = nullptr);

}  // namespace course::sim
