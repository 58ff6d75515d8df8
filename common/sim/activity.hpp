/// @file
/// What a launch asked of the GPU, in the detail that an estimate of its time needs.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "model/location.hpp"

namespace course::sim {

/// The caches hold lines of four sectors.
inline constexpr unsigned cache_line_bytes = 128, sectors_in_line = 4;

/// A bit for each sector that holds one of these 4-byte words of a line.
constexpr std::uint8_t sectors_holding(std::uint32_t words) {
  std::uint8_t sectors = 0;
  for (unsigned sector = 0; sector < sectors_in_line; ++sector) {
    if ((words >> 8 * sector & 0xff) != 0) sectors |= 1U << sector;
  }
  return sectors;
}

/// Sums over the requests that one instruction made to one kind of memory.
struct Requests {
  double count = 0;
  double lines = 0, sectors = 0;  ///< Global and local memory.
  /// Through the banks of L1 or shared memory. For constant memory, the different addresses.
  double passes = 0;
  /// Shared memory: the passes if ptxas has merged it into an access of 8 bytes, or of 16.
  std::array<double, 2> merged_passes{};
  /// Atomics: the passes, or in global memory the sectors, when lanes at one address take turns.
  double turns = 0;

  Requests& operator+=(const Requests& other) {
    count += other.count;
    lines += other.lines;
    sectors += other.sectors;
    passes += other.passes;
    merged_passes[0] += other.merged_passes[0];
    merged_passes[1] += other.merged_passes[1];
    turns += other.turns;
    return *this;
  }
};

/// One slice of L2 serves the atomics on this many sectors: four lines of eight adjacent ones.
inline constexpr unsigned sectors_in_atomic_group = 16;
/// Groups of sectors go into this many buckets. It is prime, so that no stride favours a few.
inline constexpr unsigned atomic_buckets = 251;

/// One PTX instruction.
struct InstructionActivity {
  int ptx_line = 0;
  std::string mnemonic;  ///< "ld.global.nc.f32"
  model::Location location;
  double warps = 0, threads = 0;  ///< How many reached it, whatever its guard says.
  double longest_warps = 0;       ///< Like `warps`, but only the longest warp of each block counts.

  std::uint32_t lane_bytes = 0;  ///< The width of its accesses.
  Requests global, shared, local, constant;
  double host_sectors = 0;  ///< Those of the global sectors that are in the host's memory.
  double peer_passes = 0;  ///< Those of the shared passes that are in another block of the cluster.
  /// For a global atomic, the turns at each sector of each bucket.
  std::vector<double> turns_by_sector;
};

struct BlockActivity {
  std::uint64_t index = 0;
  double instructions = 0, longest_warp = 0;  ///< Of all its warps, and of the longest.
};

/// A request for one line, by a warp of the one multiprocessor that is traced.
struct TracedAccess {
  std::uint64_t line = 0;         ///< Its address, over `cache_line_bytes`.
  std::uint32_t instruction = 0;  ///< Index into Activity::instructions.
  std::uint32_t time = 0;         ///< How many requests its warp had made before.
  std::uint32_t wave = 0;         ///< The blocks of one wave run together.
  std::uint16_t warp = 0;         ///< Different for each warp of the wave.
  std::uint8_t sectors = 0;       ///< A bit for each.
};

/// The launch's time is cut into this many equal epochs.
inline constexpr unsigned epochs_in_launch = 64;

/// How the whole launch used one line of global memory.
struct SampledLine {
  double weight = 1;                                  ///< How many lines it stands for.
  std::uint32_t read_words = 0, written_words = 0;    ///< A bit for each 4 bytes.
  std::array<std::uint64_t, sectors_in_line> used{};  ///< For each sector, a bit for each epoch.
  std::uint64_t written = 0;                          ///< The epochs in which it was written.
  std::uint32_t reader = ~0U, writer = ~0U;           ///< The first in Activity::instructions.
};

struct Activity {
  /// The kernel's instructions in order, then those of the functions that it can call.
  std::vector<InstructionActivity> instructions;
  /// What to multiply their counts by, for the whole grid. It is 1 unless only a sample ran.
  double scale = 1;
  std::uint64_t blocks_run = 0;
  /// In the order of the grid. Of a large grid, an even spread and the longest.
  std::vector<BlockActivity> blocks;
  std::vector<TracedAccess> trace;  ///< In the order in which a GPU would make them, roughly.
  std::vector<SampledLine> lines;
  /// The most cycles that a block spent asleep, or in a loop that waits for the clock.
  std::uint64_t waiting_cycles = 0;
  bool waits_for_clock = false;
};

}  // namespace course::sim
