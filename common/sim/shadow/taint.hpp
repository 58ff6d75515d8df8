/// @file
/// Taint marks a value that must not be relied on. It is reported only if the value is used.
///
/// A value is tainted if it was never set, was read in a race by a load that the compiler may have
/// hoisted, or was shuffled from a lane that took no part. Correct programs handle such values too:
/// the compiler hoists loads out of `if`s, and copies padding.
///
/// checks/non_finite.hpp uses taint as well, to follow a NaN or an infinity to where it is stored.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "sim/shadow/mistakes.hpp"

namespace course::sim {

/// Where taint came from: the mistake to report if the value is used.
struct TaintSource {
  Mistake mistake;
  bool may_be_padding = false;  ///< If so, copying the value to global memory is not a use.
};

struct TaintLabel {
  std::uint32_t source : 20 = 0;  ///< Index into the block's TaintSources.
  /// The value was computed from the source, not just copied.
  std::uint32_t computed : 1 = 0;
  /// Bit n is set if byte n of the register is free of taint. It is 0 if the whole value has it.
  std::uint32_t set_bytes : 8 = 0;
  /// For a NaN or an infinity, which is no mistake and is only followed: its present format.
  FloatFormat format : 3 = FloatFormat::none;

  [[nodiscard]] bool is_non_finite() const { return format != FloatFormat::none; }
};

/// The sources of one block's taint, and the labels of its tainted bytes in shared and local
/// memory.
class TaintSources {
 public:
  void clear();
  TaintLabel add(const TaintSource& source);
  /// Adds the source for a register that has not been given a value.
  TaintLabel add_unset_register();
  [[nodiscard]] const TaintSource& operator[](TaintLabel label) const {
    return sources_[label.source];
  }

  /// Keeps the labels of a warp's stacks, which have been copied to where each has more room.
  void move_stacks(std::span<const ByteState> from, std::size_t old_stride, const ByteState* to,
                   std::size_t new_stride);

  std::unordered_map<const ByteState*, TaintLabel> in_memory;

 private:
  std::vector<TaintSource> sources_;
  std::unordered_map<std::uint64_t, std::uint32_t> latest_;  ///< By site and kind.
};

/// Which lanes of each of a warp's registers are tainted, and with what label.
class RegisterTaint {
 public:
  explicit RegisterTaint(std::uint32_t register_bytes) : lanes_(register_bytes / slot_alignment) {}

  [[nodiscard]] bool any() const { return slots_ != 0; }
  [[nodiscard]] LaneMask lanes(Slot slot) const { return slot.constant ? 0 : lanes_[index(slot)]; }
  [[nodiscard]] TaintLabel get(Slot slot, unsigned lane) const {
    return labels_[index(slot)][lane];
  }

  void mark(Slot slot, LaneMask lanes, TaintLabel label);
  void clear(Slot slot, LaneMask lanes);
  void clear_results(const Instruction& instruction, LaneMask lanes);
  void clear_all();

 private:
  static std::uint32_t index(Slot slot) { return slot.offset / slot_alignment; }

  std::vector<LaneMask> lanes_;
  std::vector<Lanes<TaintLabel>> labels_;  ///< Empty until it is needed.
  std::uint32_t slots_ = 0;                ///< How many registers have a tainted lane.
};

}  // namespace course::sim
