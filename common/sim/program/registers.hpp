/// @file
/// The registers of a warp, which an instruction works on for all its lanes at once.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "sim/program/lanes.hpp"

namespace course::sim {

/// Where an operand is: a register of the warp, or a constant of the program.
///
/// A predicate is one LaneMask. A value of up to 32 bits is 32 adjacent 32-bit words, whose unused
/// high bits may hold anything. A 64-bit value is 32 adjacent 64-bit words.
struct Slot {
  std::uint32_t offset = 0;
  bool constant = false;
  bool negated = false;  ///< A predicate that is read as its complement.
  bool wide = false;
  bool predicate = false;

  bool operator==(const Slot&) const = default;
};

/// How many bytes of the register file a slot takes.
constexpr std::uint32_t size_of(Slot slot) { return slot.predicate ? 64 : slot.wide ? 256 : 128; }

/// The word that holds one lane of a T.
template <class T>
using Word = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class T>
constexpr T from_word(Word<T> word) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(word);
  } else {
    return std::bit_cast<T>(word);
  }
}

template <class T>
constexpr Word<T> to_word(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<Word<T>>(value);
  } else {
    return std::bit_cast<Word<T>>(value);
  }
}

/// One warp's registers.
class Registers {
 public:
  void attach(std::byte* registers, const std::byte* constants) {
    registers_ = registers;
    bases_ = {registers, constants};
  }

  template <class T>
  [[nodiscard]] const Word<T>* read(const Slot& slot) const {
    return reinterpret_cast<const Word<T>*>(locate(slot));
  }
  template <class T>
  [[nodiscard]] Word<T>* write(const Slot& slot) {
    return reinterpret_cast<Word<T>*>(registers_ + slot.offset);
  }

  [[nodiscard]] LaneMask test(const Slot& slot) const {
    const LaneMask value = *reinterpret_cast<const LaneMask*>(locate(slot));
    return slot.negated ? ~value : value;
  }
  void set_predicate(const Slot& slot, LaneMask lanes, LaneMask value) {
    LaneMask& predicate = *write<LaneMask>(slot);
    predicate = (predicate & ~lanes) | (value & lanes);
  }

  /// One lane of a slot of any kind.
  [[nodiscard]] std::uint64_t get(const Slot& slot, unsigned lane) const {
    if (slot.predicate) return test(slot) >> lane & 1;
    return slot.wide ? read<std::uint64_t>(slot)[lane] : read<std::uint32_t>(slot)[lane];
  }
  void set(const Slot& slot, unsigned lane, std::uint64_t value) {
    if (slot.predicate) {
      set_predicate(slot, lane_bit(lane), value != 0 ? all_lanes : 0);
    } else if (slot.wide) {
      write<std::uint64_t>(slot)[lane] = value;
    } else {
      write<std::uint32_t>(slot)[lane] = static_cast<std::uint32_t>(value);
    }
  }

  /// Sets each of `lanes` to `compute(lane)`, as vector code where `compute` allows. It is called
  /// for the other lanes too, so it must be harmless on any operands (no division by zero). The
  /// result may take the place of a source, so it must read no other lane of a register.
  template <class T, class Compute>
  [[gnu::always_inline]] void assign(const Slot& slot, LaneMask lanes, Compute compute) {
    Word<T>* const to = write<T>(slot);
    Word<T>* const results = lanes == all_lanes ? to : reinterpret_cast<Word<T>*>(staged_.data());
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (unsigned lane = 0; lane < warp_size; ++lane) results[lane] = to_word<T>(compute(lane));
    if (lanes != all_lanes) blend(to, lanes, results);
  }

  /// A copy of a register, for a handler that moves values between lanes.
  template <class W>
  [[nodiscard]] Lanes<W> copy_of(const Slot& slot) const {
    return *reinterpret_cast<const Lanes<W>*>(locate(slot));
  }

  /// Gives every lane the same value.
  void broadcast(Slot slot, std::uint64_t value);

 private:
  static void blend(std::uint32_t* to, LaneMask lanes, const std::uint32_t* from);
  static void blend(std::uint64_t* to, LaneMask lanes, const std::uint64_t* from);

  [[nodiscard]] const std::byte* locate(const Slot& slot) const {
    return bases_[slot.constant] + slot.offset;
  }

  std::byte* registers_ = nullptr;
  std::array<const std::byte*, 2> bases_{};  ///< By Slot::constant.
  alignas(64) Lanes<std::uint64_t> staged_;
};

}  // namespace course::sim
