/// @file
/// The 32 lanes of a warp: sets of them, and a value for each.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "sim/program/simd.hpp"

namespace course::sim {

inline constexpr unsigned warp_size = 32;

/// Bit n stands for lane n.
using LaneMask = std::uint32_t;
inline constexpr LaneMask all_lanes = 0xffffffff;

constexpr LaneMask lane_bit(unsigned lane) { return LaneMask{1} << lane; }
constexpr unsigned first_lane(LaneMask lanes) { return std::countr_zero(lanes); }

template <class Visit>
void for_each_lane(LaneMask lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(first_lane(lanes));
}

/// Calls `visit` with the first lane of each vector of eight: 0, 8, 16 and 24.
template <class Visit>
[[gnu::always_inline]] inline void for_each_vector(Visit visit) {
#pragma GCC unroll 4
  for (unsigned lane = 0; lane < warp_size; lane += vector_lanes) visit(lane);
}

template <class T>
using Lanes = std::array<T, warp_size>;

/// The lanes for which `test(lane)` holds.
template <class Test>
[[gnu::always_inline]] inline LaneMask lanes_where(Test test) {
  alignas(64) Lanes<std::uint32_t> truths;
  for (unsigned lane = 0; lane < warp_size; ++lane) truths[lane] = -std::uint32_t{test(lane)};
  LaneMask lanes = 0;
  for_each_vector([&](unsigned lane) { lanes |= move_mask(load_u32x8(&truths[lane])) << lane; });
  return lanes;
}

}  // namespace course::sim
