/// @file
/// The thread that begins a bulk copy, and the checks of the addresses that it gives.
#pragma once

#include <cstdint>

#include "sim/machine/block.hpp"

namespace course::sim {

/// Bulk copies move chunks of this size, and a swizzle keeps each together.
inline constexpr std::uint32_t chunk_bytes = 16;

/// A place in a region of memory.
struct Position {
  Region* region = nullptr;  ///< Null if there is no such place.
  std::uint32_t offset = 0;
};

class Issuer {
 public:
  Issuer(Warp& of_warp, const Instruction& at, unsigned own_lane)
      : warp(of_warp), instruction(at), lane(own_lane) {}

  [[nodiscard]] std::uint64_t source(unsigned index) const {
    return warp.get(instruction.source(index), lane);
  }

  void report(const BadBulkCopy& facts) const { warp.report(instruction, lane, facts); }
  /// Reports a mistake on which a GPU faults, and ends the launch.
  [[noreturn]] void fail(const BadBulkCopy& facts, Fault fault) const;

  /// Where some bytes at a shared address are. It reports those that do not fit in their variable.
  [[nodiscard]] Position in_shared(Address address, std::uint32_t bytes,
                                   std::uint32_t alignment) const;
  /// Where some bytes of live global memory are. It reports nothing.
  [[nodiscard]] Position in_global(Address address, std::uint32_t bytes);
  /// Reports an address for which in_global() has found nothing. `start` is where the copy or its
  /// tensor starts, and `overrun` the mistake if the address has only left that buffer.
  void reject_global(Address address, Address start, BadBulkCopy overrun) const;

  Warp& warp;
  const Instruction& instruction;
  const unsigned lane;

 private:
  Region* last_buffer_ = nullptr;
};

}  // namespace course::sim
