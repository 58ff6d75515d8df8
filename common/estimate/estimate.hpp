/// @file
/// How long one launch of a kernel would take on a GPU, and why. docs/estimate.md gives the method.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/location.hpp"

namespace course::estimate {

/// What can decide a kernel's time.
enum class Limiter : std::uint8_t {
  launch,        ///< The kernel is so short that starting it takes most of the time.
  block_launch,  ///< Its blocks are so short that the GPU cannot start them fast enough.
  latency,       ///< Warps wait for results, and there are too few of them to fill the gaps.
  issue,         ///< The schedulers, each of which starts one instruction in a cycle.
  fp32,          ///< The pipe for float and half arithmetic, and for integer multiplication.
  fp64,
  integer,  ///< The pipe for integer addition, logic and comparisons.
  special,  ///< The pipe for sines, roots, reciprocals and conversions.
  tensor,
  shared,    ///< Passes through the banks of shared memory, and shuffles.
  constant,  ///< Reads of constant memory at different addresses, which take turns.
  local,     ///< Local arrays and spilled registers.
  l1,
  l2,
  dram,
  atomics,  ///< Atomics on global memory, which take turns at each address.
};

/// In the order of Limiter. The JSON report uses these names.
inline constexpr std::array<std::string_view, 16> limiter_names{
    "launch", "block-launch", "latency",  "issue", "fp32", "fp64", "integer", "special",
    "tensor", "shared",       "constant", "local", "l1",   "l2",   "dram",    "atomics"};

constexpr std::string_view name(Limiter limiter) {
  return limiter_names[static_cast<std::size_t>(limiter)];
}

/// A time in seconds for each limiter.
struct TimeByLimiter {
  std::array<double, limiter_names.size()> seconds{};

  double& operator[](Limiter limiter) { return seconds[static_cast<std::size_t>(limiter)]; }
  double operator[](Limiter limiter) const { return seconds[static_cast<std::size_t>(limiter)]; }

  [[nodiscard]] Limiter longest() const {
    std::size_t found = 0;
    for (std::size_t index = 0; index < seconds.size(); ++index) {
      if (seconds[index] > seconds[found]) found = index;
    }
    return static_cast<Limiter>(found);
  }
};

/// The bytes of global and local memory that one launch moves.
struct Bytes {
  double least = 0;        ///< Each byte that it reads, once, and each byte that it writes, once.
  double l2 = 0;           ///< Between the multiprocessors and L2.
  double dram = 0;         ///< Between L2 and DRAM, after the same launch has left its data in L2.
  double cold_dram = 0;    ///< The same, if L2 starts empty. This is what to compare with `least`.
  double l1_hit_rate = 0;  ///< Of the sectors that loads ask for, from 0 to 1.
};

enum class Precision : std::uint8_t { fp16, fp32, fp64, tensor };

inline constexpr std::array<std::string_view, 4> precision_names{"fp16", "fp32", "fp64", "tensor"};

struct Roofline {
  double flops = 0;                       ///< Of all precisions. A multiply-add counts as two.
  Precision precision = Precision::fp32;  ///< The one whose operations take longest.
  double peak_flops_per_second = 0;       ///< In that precision.
  double peak_bytes_per_second = 0;       ///< Of DRAM.
};

/// What keeps a multiprocessor from holding more warps.
enum class OccupancyBound : std::uint8_t {
  warps,  ///< No further block fits under the GPU's limit on warps.
  blocks,
  registers,
  shared_memory,
  grid,  ///< The launch has too few blocks to fill the GPU.
};

inline constexpr std::array<std::string_view, 5> occupancy_bound_names{
    "warps", "blocks", "registers", "shared-memory", "grid"};

struct Occupancy {
  int blocks_per_sm = 0;   ///< How many fit.
  double theoretical = 0;  ///< The warps of those blocks, as a share of the most that an SM holds.
  double achieved = 0;     ///< The same for the blocks that this grid gives to an SM.
  OccupancyBound bound = OccupancyBound::warps;
  double waves = 0;              ///< The grid's blocks, over those that the whole GPU holds.
  int registers = 0;             ///< Of each thread.
  std::size_t shared_bytes = 0;  ///< Of each block, static and dynamic.
};

/// The part of a kernel's time that is due to one line.
struct LineCost {
  model::Location location;
  double seconds = 0;
  Limiter limiter = Limiter::issue;  ///< What most of that time goes to.
};

struct Estimate {
  double seconds = 0;  ///< For one launch, repeated back to back.
  Limiter limiter = Limiter::launch;
  /// How long the launch would take if each were its only limit. The parts of a GPU work at the
  /// same time, so these do not add up to `seconds`.
  TimeByLimiter by_limiter;

  std::string gpu;  ///< "H100"
  /// Whether the constants were measured on that GPU. If not, they are published figures, and the
  /// estimate has not been checked.
  bool is_measured = false;
  double usual_error = 0;  ///< As a share of `seconds`. Most kernels are within it.

  model::Dim3 grid, block;
  std::uint64_t sampled_blocks = 0;  ///< How many blocks ran, if the grid was too large. Else 0.

  Bytes bytes;
  Roofline roofline;
  Occupancy occupancy;
  std::vector<LineCost> lines;  ///< The costliest first. They add up to all but the launch's cost.
};

}  // namespace course::estimate
