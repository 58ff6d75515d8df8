/// @file
/// The mistakes that only wgmma and setmaxnreg can make, as plain facts.
#pragma once

#include <cstdint>

#include "sim/shadow/region.hpp"

namespace course::sim {

struct WarpgroupMisuse {
  enum class Why : std::uint8_t {
    // Threads that do not meet. `thread` is one that is missing or disagrees, at `other_site`.
    lanes_missing,
    warp_missing,
    warp_never_comes,
    instructions_differ,
    operands_differ,
    // setmaxnreg asks for `value` registers for each thread, and the warp has `limit`.
    registers_wrong_way,
    registers_never_free,
    // `other_site` is the wgmma.
    accumulator_in_flight,
    factor_in_flight,

    unset_accumulator,
    /// `value` is an offset in `place`, or in the block's shared memory if that names no variable.
    tile_outside,

    // These are notes.
    no_fence,
    /// The descriptor says `value` bytes, and the copy at `other_site` had `limit`. 0 is none.
    swizzle_differs,
    /// Groups of 8 lines, which take `limit` bytes each, are only `value` bytes apart.
    stride_too_short,
    /// The tile starts `value` bytes past a multiple of `limit`.
    pattern_misaligned,
  };
  /// Why a wgmma has not been waited for.
  enum class Gap : std::uint8_t { no_wait, no_commit, wait_too_weak };

  Why why{};
  Gap gap{};
  char operand = 0;  ///< 'A' or 'B' for a descriptor, and 'd' for scale-d.
  bool is_setmaxnreg = false;
  std::uint32_t thread = 0, other_site = ~0U, wait_site = ~0U;
  std::int64_t value = 0, limit = 0;
  Place place;

  [[nodiscard]] bool is_note() const { return why >= Why::no_fence; }
  [[nodiscard]] bool is_hang() const {
    return why == Why::warp_never_comes || why == Why::registers_never_free;
  }
  /// Whether a later one is the same mistake, or is to be expected after this.
  [[nodiscard]] bool explains(const WarpgroupMisuse& later) const {
    return later.why == why || later.is_hang() || why == Why::operands_differ;
  }
};

}  // namespace course::sim
