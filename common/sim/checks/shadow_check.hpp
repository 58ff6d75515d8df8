/// @file
/// Compares an access, byte by byte, with the earlier ones that a region's shadow remembers.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "sim/shadow/mistakes.hpp"

namespace course::sim {

class Warp;

/// Races with their lanes.
using SpeculativeRaces = std::vector<std::pair<unsigned, Mistake>>;

/// Reports the races of an access, and enters it in the shadow. With `values`, it also makes the
/// store. With `speculative`, it only adds the races to that.
void check_in_shadow(Warp& warp, AccessGroup group, Record access,
                     const std::byte* values = nullptr, SpeculativeRaces* speculative = nullptr);

}  // namespace course::sim
