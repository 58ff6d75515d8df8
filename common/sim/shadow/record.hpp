/// @file
/// How shadow memory remembers an access.
#pragma once

#include <cstdint>

#include "sim/shadow/access_kind.hpp"

namespace course::sim {

/// One shadow word: an access, or a run of accesses by adjacent threads to adjacent elements. Zero
/// stands for none.
///
///      63              29 28               19 18    16 15  12 11     0
///     +------------------+-------------------+--------+------+--------+
///     |      stamp       | thread - element  |  size  | kind |  site  |
///     +------------------+-------------------+--------+------+--------+
///
/// `size` is the base-2 logarithm of the bytes that each thread accesses, and `element` is the
/// offset divided by those bytes. The thread minus the element, modulo 1024, is the same for a
/// whole run. So a warp's coalesced access to 128 bytes is a single record.
struct Record {
  static constexpr unsigned stamp_shift = 29, stamp_bits = 35, max_site = 4095;
  static constexpr std::uint64_t kind_bits = 15 << 12, thread_bits = 0x1fff << 16;
  static constexpr std::uint64_t access_bits = kind_bits | max_site;
  std::uint64_t bits = 0;

  /// A record without its thread, which by() adds. HappensBefore::stamp has the stamp's layout.
  static Record make(std::uint64_t stamp, unsigned size_log, AccessKind kind, std::uint32_t site) {
    return {stamp << stamp_shift | size_log << 16 | static_cast<unsigned>(kind) << 12 |
            (site < max_site ? site : max_site)};
  }
  [[nodiscard]] Record by(unsigned thread, std::uint32_t offset) const {
    return {bits | ((thread - (offset >> size_log())) & 1023) << 19};
  }
  /// The same access by the threads that come `count` later.
  [[nodiscard]] Record by_later_threads(unsigned count) const {
    constexpr std::uint64_t field = 1023 << 19;
    return {(bits & ~field) | ((bits + (count << 19)) & field)};
  }
  [[nodiscard]] Record as(AccessKind kind) const {
    return {(bits & ~kind_bits) | static_cast<unsigned>(kind) << 12};
  }

  [[nodiscard]] std::uint64_t stamp() const { return bits >> stamp_shift; }
  [[nodiscard]] unsigned size_log() const { return bits >> 16 & 7; }
  [[nodiscard]] AccessKind kind() const { return static_cast<AccessKind>(bits >> 12 & 15); }
  [[nodiscard]] std::uint32_t site() const { return bits & max_site; }
  [[nodiscard]] unsigned thread(std::uint32_t offset) const {
    return ((bits >> 19) + (offset >> size_log())) & 1023;
  }
  /// Whether the two records assign each byte to the same thread index. Their blocks may differ.
  [[nodiscard]] bool same_threads(Record other) const {
    return ((bits ^ other.bits) & thread_bits) == 0;
  }
};

}  // namespace course::sim
