/// @file
/// Judges two conflicting accesses of which neither happens before the other: whether they are a
/// mistake, and what the program lacks. docs/race-detector.md gives the reasons for each exception.
#pragma once

#include <cstdint>

#include "sim/shadow/mistakes.hpp"
#include "sim/shadow/vector_clock.hpp"

namespace course::sim {

class Warp;

struct AccessPair {
  const Warp& warp;  ///< The warp that makes the later access.
  const Region& region;
  std::uint32_t offset;  ///< In the region's shadow.
  Record later, earlier;
  Epoch earlier_epoch;
};

/// Whether a signal that the later thread has read orders the two, although nothing acquired it.
bool is_ordered_by_signal(const AccessPair& pair);

/// CUB, Thrust and libcu++ race on purpose within one call.
bool is_meant_by_library(const AccessPair& pair);

Race race_of(const AccessPair& pair);

}  // namespace course::sim
