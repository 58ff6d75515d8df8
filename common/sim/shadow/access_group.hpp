/// @file
/// A warp's access to one region: which lanes take part, and where each of them goes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "sim/shadow/region.hpp"

namespace course::sim {

enum class Operation : std::uint8_t { load, store, atomic };

/// What an instruction asks of memory, before its addresses have been resolved.
struct Request {
  Slot address;  ///< Instruction::offset is added to it.
  Space space = Space::generic;
  Operation operation = Operation::load;
  std::uint32_t bytes = 0;  ///< Per lane; a power of two.
  bool is_signal = false;   ///< An atomic or volatile load or store.
  /// It is an atomic addition that may go to the core's PrivateSums.
  bool only_adds = false;
  /// For a bulk copy or a wgmma, the lane that began it. The lanes of the access then only number
  /// its pieces.
  std::int8_t bulk_issuer = -1;
  bool is_fill = false;  ///< A bulk copy stores what it makes up for elements past a tensor's edge.

  [[nodiscard]] bool is_bulk() const { return bulk_issuer >= 0; }
  /// The lane whose thread makes the access of `lane`.
  [[nodiscard]] unsigned maker(unsigned lane) const { return is_bulk() ? bulk_issuer : lane; }

  bool operator==(const Request&) const = default;
};

/// The offsets in one region that some lanes of a warp access.
struct AccessPattern {
  /// An idle lane has the offset of the first active one.
  alignas(64) Lanes<std::uint32_t> offsets;
  Region* region = nullptr;
  LaneMask lanes = 0;
  std::uint32_t bytes = 0;  ///< Per lane.

  // analyze() fills in the fields from here to `ascends`.
  LaneMask following = 0;            ///< Lanes whose bytes start where the lane before ends.
  LaneMask repeating = 0;            ///< Lanes with the offset of the lane before them.
  std::uint32_t begin = 0, end = 0;  ///< The range that covers the bytes of all lanes.
  bool ascends = false;              ///< Each lane lies above the one before, so none overlap.

  /// Identifies the pattern among those of its core, so that a repeat is recognized without
  /// comparing offsets. It is 0 if the pattern did not come from the cache.
  std::uint64_t serial = 0;

  /// Finds the runs and the range of the pattern, once `offsets`, `lanes` and `bytes` are set.
  void analyze();
};

/// The lanes of one instruction whose addresses are in the same region. It is a pattern plus a
/// shift, so a hit in the pattern cache copies no offsets.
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

/// A memcpy that is inlined for the commonest sizes: one word for each lane, one word and one byte.
[[gnu::always_inline]] inline void copy_run(std::byte* to, const std::byte* from,
                                            std::uint32_t bytes) {
  constexpr std::uint32_t word = 4;
  if (bytes == word * warp_size) {
    // A memcpy may become a string instruction, which takes several times as long.
    for_each_vector(
        [&](unsigned lane) { store_u32x8(to + word * lane, load_u32x8(from + word * lane)); });
  } else if (bytes == word) {
    std::memcpy(to, from, word);
  } else if (bytes == 1) {
    *to = *from;
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace course::sim
