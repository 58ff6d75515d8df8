/// @file
/// The kinds of access to memory, and which of them can race with which.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace course::sim {

enum class AccessKind : std::uint8_t {
  read,
  strong_read,  ///< An atomic load, or a volatile load of a flag.
  write,
  same_value_write,  ///< A write of the value that another thread also wrote.
  strong_write,      ///< A volatile store to a flag.
  atomic,
  block_atomic,  ///< Atomic only among the threads of a block.
  compare_and_swap,
};

constexpr bool is_read(AccessKind kind) { return kind <= AccessKind::strong_read; }
constexpr bool is_write(AccessKind kind) {
  return !is_read(kind) && kind <= AccessKind::strong_write;
}
constexpr bool is_strong(AccessKind kind) {
  return kind == AccessKind::strong_read || kind >= AccessKind::strong_write;
}

constexpr bool can_race(AccessKind a, AccessKind b) {
  using enum AccessKind;
  if (is_read(a) && is_read(b)) return false;
  if (is_strong(a) && is_strong(b))
    return (a == strong_write && b == strong_write) || a == block_atomic || b == block_atomic;
  // A compare-and-swap loop starts from a plain read, and survives a stale one.
  return std::min(a, b) != read || std::max(a, b) != compare_and_swap;
}

/// Like can_race(), for two threads of one block, among which every atomic is atomic.
constexpr bool can_race_in_block(AccessKind a, AccessKind b) {
  return can_race(a, b) && !(is_strong(a) && is_strong(b) && !(is_write(a) && is_write(b)));
}

/// A set of kinds is a mask with one bit for each kind.
constexpr unsigned bit_of(AccessKind kind) { return 1U << static_cast<unsigned>(kind); }

inline constexpr auto conflicts_by_kind = [] {
  std::array<unsigned, 8> sets{};
  for (unsigned a = 0; a < sets.size(); ++a) {
    for (unsigned b = 0; b < sets.size(); ++b) {
      if (can_race(static_cast<AccessKind>(a), static_cast<AccessKind>(b))) sets[a] |= 1U << b;
    }
  }
  return sets;
}();

/// The set of kinds that can race with `kind`.
constexpr unsigned conflicts_of(AccessKind kind) {
  return conflicts_by_kind[static_cast<unsigned>(kind)];
}

}  // namespace course::sim
