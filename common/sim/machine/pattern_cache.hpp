/// @file
/// The access-pattern cache, which remembers the last access of each memory instruction.
///
/// The next access usually has the same lanes at the same distances from each other, only further
/// along the same region. One vector comparison confirms that, and replaces the search for the
/// region, the bounds check of each lane and the analysis of the pattern.
#pragma once

#include <vector>

#include "sim/shadow/access_group.hpp"

namespace course::sim {

class Block;
class Warp;

/// How a look-up finds out whether the lanes lie as they do in the cached pattern.
enum class Offsets : std::uint8_t {
  compared,
  adjacent_words,  ///< The pattern is one run of words, so it need not be read.
  /// The warp's last access through this entry had the same address register, which has not changed
  /// since. If that was a hit, the lanes need no second comparison.
  same_register,
};

struct CachedPattern {
  AccessPattern pattern;
  Request request;
  /// The block that may use the entry, since each block has its own regions of shared memory. It is
  /// null while the entry is invalid.
  const Block* block = nullptr;

  Address filled_at = 0;  ///< The first lane's address when the entry was filled.
  /// The pattern is in bounds while the first lane's address is from `lowest` to `lowest + range`.
  Address lowest = 0, range = 0;
  std::uint32_t global_bytes = 0;
  bool is_run_of_words = false;  ///< All lanes access adjacent words, in order.
  /// The warp whose address register was last found to hold the pattern, or null.
  const Warp* matched_by = nullptr;
  /// For the prefetch: the last hit's shift without its displacement, and how far that last moved.
  std::uint32_t last_shift = 0;
  std::int32_t stride = 0;

  /// The last global region used. It spares most misses a search.
  Region* buffer = nullptr;

  /// Makes the entry valid for `pattern`, whose first lane had the address `first`. Local memory is
  /// never cached, because each lane has a stack of its own.
  void fill(const Block& owner, Address first) {
    const Region& region = *pattern.region;
    block = region.place.space != Space::local ? &owner : nullptr;
    is_run_of_words = pattern.bytes == word_bytes && AccessGroup{&pattern}.is_one_run();
    matched_by = nullptr;
    filled_at = first;
    lowest = first - pattern.begin;
    range = region.bytes - (pattern.end - pattern.begin);
    global_bytes =
        region.place.space == Space::global ? pattern.bytes * std::popcount(pattern.lanes) : 0;
  }

  /// Whether the access is a hit. If so, `group` is set to the only group that an AddressResolver
  /// would find for it.
  template <class W, Offsets How = Offsets::compared>
  [[gnu::always_inline]] bool matches(const Block& asking, const W* addresses,
                                      std::int32_t displacement, LaneMask lanes,
                                      AccessGroup& group) const {
    constexpr bool is_run = How == Offsets::adjacent_words;
    if (block != &asking || lanes != pattern.lanes) return false;
    const unsigned lane = is_run ? 0 : first_lane(lanes);
    const Address first = addresses[lane] + Address(displacement);
    if (first - lowest > range || (first & ((is_run ? word_bytes : pattern.bytes) - 1)) != 0)
      return false;
    if (is_run && !are_adjacent_words(addresses)) return false;
    if (How == Offsets::compared &&
        !have_same_offsets(addresses, W{addresses[lane] - pattern.offsets[lane]}))
      return false;
    group = {&pattern, static_cast<std::uint32_t>(first - filled_at)};
    return true;
  }

 private:
  static constexpr std::uint32_t word_bytes = 4;

  template <class W>
  [[gnu::always_inline]] static bool are_adjacent_words(const W* addresses) {
    using Vector = std::conditional_t<sizeof(W) == 4, U32x8, U64x4>;
    static constexpr auto steps = [] {
      Lanes<W> offsets{};
      for (unsigned lane = 0; lane < warp_size; ++lane) offsets[lane] = lane * word_bytes;
      return offsets;
    }();
    const Vector first = Vector{} + addresses[0];
    U32x8 errors{};
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < warp_size; lane += sizeof(Vector) / sizeof(W)) {
      const Vector expected = first + reinterpret_cast<Vector>(load_u32x8(&steps[lane]));
      errors |= reinterpret_cast<U32x8>(expected) ^ load_u32x8(addresses + lane);
    }
    return is_zero(errors);
  }

  /// Whether each lane of the pattern has the address `origin` plus its offset.
  [[gnu::always_inline]] bool have_same_offsets(const std::uint32_t* addresses,
                                                std::uint32_t origin) const {
    const auto errors_at = [&](unsigned lane) {
      return (load_u32x8(addresses + lane) - origin) ^ load_u32x8(&pattern.offsets[lane]);
    };
    U32x8 errors{};
    if (pattern.lanes == all_lanes) {
      for_each_vector([&](unsigned lane) { errors |= errors_at(lane); });
    } else {
      for_each_vector(
          [&](unsigned lane) { errors |= errors_at(lane) & expand_mask(pattern.lanes >> lane); });
    }
    return is_zero(errors);
  }

  [[gnu::always_inline]] bool have_same_offsets(const std::uint64_t* addresses,
                                                std::uint64_t origin) const {
    const auto errors_at = [&](unsigned lane) {
      return (load_u64x4(addresses + lane) - origin) ^ load_widened(&pattern.offsets[lane]);
    };
    U64x4 errors{};
    if (pattern.lanes == all_lanes) {
      for_each_vector([&](unsigned lane) { errors |= errors_at(lane) | errors_at(lane + 4); });
    } else {
      for (unsigned lane = 0; lane < warp_size; lane += 4)
        errors |= errors_at(lane) & ((U64x4{1, 2, 4, 8} & (pattern.lanes >> lane)) != 0);
    }
    return is_zero(reinterpret_cast<U32x8>(errors));
  }
};

/// One core's entries, of which each memory instruction has one.
class PatternCache {
 public:
  explicit PatternCache(std::size_t entries) : entries_(entries) {}

  [[nodiscard]] CachedPattern& entry(const Instruction& instruction) {
    return entries_[instruction.target];
  }

  /// Gives an AccessPattern::serial that no pattern on this core has had.
  std::uint64_t next_serial() { return ++serials_; }

  /// Makes the next access of every instruction a miss. Call it when a hit would skip something
  /// that has become necessary, such as the check that a buffer has not been freed.
  void invalidate() {
    for (CachedPattern& cached : entries_) cached.block = nullptr;
  }

 private:
  std::vector<CachedPattern> entries_;
  std::uint64_t serials_ = 0;
};

}  // namespace course::sim
