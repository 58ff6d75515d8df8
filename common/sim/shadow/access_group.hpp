/// @file
/// A warp's access to one region: which lanes take part, and where each of them goes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "sim/shadow/region.hpp"

namespace course::sim {

enum class Operation : std::uint8_t { load, store, atomic };

struct Request {
  Slot address;  ///< Instruction::offset is added to it.
  Space space = Space::generic;
  Operation operation = Operation::load;
  std::uint32_t bytes = 0;  ///< Per lane; a power of two.
  bool is_signal = false;   ///< An atomic or volatile load or store.
  bool only_adds = false;   ///< It can go to the core's PrivateSums.

  bool operator==(const Request&) const = default;
};

/// Where some lanes go in a region.
struct AccessPattern {
  alignas(64) Lanes<std::uint32_t> offsets;  ///< The other lanes have that of the first.
  Region* region = nullptr;
  LaneMask lanes = 0;
  std::uint32_t bytes = 0;  ///< Per lane.

  // What analyze() finds.
  LaneMask following = 0;            ///< Lanes that go on where the lane before them ends.
  LaneMask repeating = 0;            ///< Lanes with the offset of the lane before them.
  std::uint32_t begin = 0, end = 0;  ///< Of all the bytes.
  bool ascends = false;              ///< If so, no two lanes share a byte.

  /// Tells it from the other patterns of its core. 0 if it has none.
  std::uint64_t serial = 0;

  /// Call it once `offsets`, `lanes` and `bytes` are set.
  void analyze();
};

/// The lanes of one instruction whose addresses are in the same region: a pattern, moved along.
struct AccessGroup {
  const AccessPattern* pattern = nullptr;
  std::uint32_t shift = 0;  ///< Added to each offset of the pattern, modulo 2^32.

  [[nodiscard]] Region& region() const { return *pattern->region; }
  [[nodiscard]] LaneMask lanes() const { return pattern->lanes; }
  [[nodiscard]] std::uint32_t bytes() const { return pattern->bytes; }
  [[nodiscard]] std::uint32_t offset(unsigned lane) const { return pattern->offsets[lane] + shift; }
  [[nodiscard]] std::uint32_t begin() const { return pattern->begin + shift; }
  [[nodiscard]] std::uint32_t end() const { return pattern->end + shift; }
  [[nodiscard]] bool is_one_run() const { return pattern->following == all_lanes - 1; }

  /// The lanes that begin a run of adjacent addresses.
  [[nodiscard]] LaneMask run_starts() const { return lanes() & ~pattern->following; }
  [[nodiscard]] std::uint32_t run_bytes(unsigned start) const {
    return (1 + std::countr_one(pattern->following >> start >> 1)) * bytes();
  }
  /// Calls `visit(lane, offset, bytes)` for each run.
  template <class Visit>
  void for_each_run(Visit visit) const {
    for_each_lane(run_starts(), [&](unsigned lane) { visit(lane, offset(lane), run_bytes(lane)); });
  }
};

/// memcpy, without a call for the commonest runs: one word, and one for each lane.
[[gnu::always_inline]] inline void copy_run(std::byte* to, const std::byte* from,
                                            std::uint32_t bytes) {
  constexpr std::uint32_t word = 4;
  if (bytes == word * warp_size) {
    std::memcpy(to, from, word * warp_size);
  } else if (bytes == word) {
    std::memcpy(to, from, word);
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace course::sim
