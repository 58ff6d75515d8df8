/// @file
/// What an instruction's last access to memory was like. Its next is likely to be the same, but
/// somewhere else in the region, and that takes much less checking than one that is new.
#pragma once

#include "sim/engine/group.hpp"
#include "sim/written_bytes.hpp"

namespace course::sim {

class Block;

struct Request {
  Slot address;  ///< Instruction::offset is added to it.
  Space space = Space::generic;
  Operation operation = Operation::load;
  std::uint32_t bytes = 0;  ///< Per lane; a power of two.
  bool is_signal = false;   ///< An atomic or volatile load or store.
  bool only_adds = false;   ///< It can go to the core's PendingSums.

  bool operator==(const Request&) const = default;
};

struct Habit {
  Pattern pattern;
  Request request;
  const Block* block = nullptr;  ///< Whose it is. Null while there is none.

  // The address of the first lane: what it was, the lowest that it may be, and how much higher.
  Address last = 0, lowest = 0, room = 0;
  std::uint32_t global_bytes = 0;  ///< That one access moves.

  Region* buffer = nullptr;         ///< The last region of global memory,
  WrittenBytes* touched = nullptr;  ///< and the instruction's part of the Footprint there.

  /// Takes up the pattern, whose first lane had the address `first`.
  void form(const Block& owner, Address first) {
    const Region& region = *pattern.region;
    block = region.place.space != Space::local ? &owner : nullptr;
    last = first;
    lowest = first - pattern.begin;
    room = region.bytes - (pattern.end - pattern.begin);
    global_bytes =
        region.place.space == Space::global ? pattern.bytes * std::popcount(pattern.lanes) : 0;
  }

  /// Sets `group` to the one group that a Locator would find, if the access follows the habit.
  template <class W>
  [[gnu::always_inline]] bool matches(const Block& asking, const W* addresses,
                                      std::int32_t displacement, LaneMask lanes,
                                      Group& group) const {
    if (block != &asking || lanes != pattern.lanes) return false;
    const unsigned lane = first_lane(lanes);
    const Address first = addresses[lane] + Address(displacement);
    if (first - lowest > room || (first & (pattern.bytes - 1)) != 0 ||
        !lie_alike(addresses, W{addresses[lane] - pattern.offsets[lane]}))
      return false;
    group = {&pattern, static_cast<std::uint32_t>(first - last)};
    return true;
  }

 private:
  /// Whether each lane of the pattern has the address `origin` plus its offset.
  [[gnu::always_inline]] bool lie_alike(const std::uint32_t* addresses,
                                        std::uint32_t origin) const {
    const auto errors_at = [&](unsigned lane) {
      return (load_octet(addresses + lane) - origin) ^ load_octet(&pattern.offsets[lane]);
    };
    Octet errors{};
    if (pattern.lanes == all_lanes) {
      for_each_octet([&](unsigned lane) { errors |= errors_at(lane); });
    } else {
      for_each_octet(
          [&](unsigned lane) { errors |= errors_at(lane) & from_bits(pattern.lanes >> lane); });
    }
    return is_zero(errors);
  }

  [[gnu::always_inline]] bool lie_alike(const std::uint64_t* addresses,
                                        std::uint64_t origin) const {
    const auto errors_at = [&](unsigned lane) {
      return (load_quartet(addresses + lane) - origin) ^ widen_four(&pattern.offsets[lane]);
    };
    Quartet errors{};
    if (pattern.lanes == all_lanes) {
      for_each_octet([&](unsigned lane) { errors |= errors_at(lane) | errors_at(lane + 4); });
    } else {
      for (unsigned lane = 0; lane < warp_size; lane += 4)
        errors |= errors_at(lane) & ((Quartet{1, 2, 4, 8} & (pattern.lanes >> lane)) != 0);
    }
    return is_zero(reinterpret_cast<Octet>(errors));
  }
};

}  // namespace course::sim
