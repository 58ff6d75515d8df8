/// @file
/// The kinds of access to memory, and which of them can race with which.
#pragma once

#include <array>
#include <cstdint>

namespace course::sim {

/// The threads for which an atomic is atomic, or for which a fence orders memory. It also measures
/// the distance between two threads, as the narrowest scope that holds both. In a launch without
/// clusters, each block is a cluster of its own.
enum class Scope : std::uint8_t { block, cluster, gpu, system };

constexpr bool spans_grid(Scope scope) { return scope >= Scope::gpu; }

/// The reads come first, then the writes, then the atomics. An atomic store counts as an atomic.
enum class AccessKind : std::uint8_t {
  read,
  uncached_read,  ///< A plain load that goes past the L1 cache, as `__ldcg` does.
  peek,           ///< A plain load whose value an atomic at the same address then checks.
  block_read,     ///< An atomic load whose scope is one block.
  cluster_read,   ///< An atomic load whose scope is one cluster.
  strong_read,    ///< Any other atomic load, or a volatile one.
  write,
  same_value_write,  ///< A write of the value that another thread also wrote.
  async_write,       ///< The arrival of the bytes of an asynchronous copy.
  strong_write,      ///< A volatile store to a flag.
  atomic,
  cluster_atomic,
  block_atomic,  ///< Atomic only among the threads of a block.
  compare_and_swap,
  cluster_compare_and_swap,
  block_compare_and_swap,
};

/// A set of kinds is a mask with one bit for each kind.
constexpr unsigned bit_of(AccessKind kind) { return 1U << static_cast<unsigned>(kind); }

constexpr bool is_read(AccessKind kind) { return kind <= AccessKind::strong_read; }
constexpr bool is_write(AccessKind kind) {
  return !is_read(kind) && kind <= AccessKind::strong_write;
}
/// Whether it is a volatile or atomic write, which another thread may wait for.
constexpr bool is_signal(AccessKind kind) { return kind >= AccessKind::strong_write; }
constexpr bool is_strong(AccessKind kind) {
  return is_signal(kind) || (is_read(kind) && kind >= AccessKind::peek);
}
/// The scope of a strong access. No kind tells that of the GPU from that of the system.
constexpr Scope scope_of(AccessKind kind) {
  using enum AccessKind;
  if (kind == block_read || kind == block_atomic || kind == block_compare_and_swap)
    return Scope::block;
  return kind == cluster_read || kind == cluster_atomic || kind == cluster_compare_and_swap
             ? Scope::cluster
             : Scope::gpu;
}
/// The variant of strong_read, atomic or compare_and_swap that has this scope.
constexpr AccessKind with_scope(AccessKind kind, Scope scope) {
  using enum AccessKind;
  if (spans_grid(scope)) return kind;
  const bool in_block = scope == Scope::block;
  if (kind == strong_read) return in_block ? block_read : cluster_read;
  if (kind == atomic) return in_block ? block_atomic : cluster_atomic;
  return in_block ? block_compare_and_swap : cluster_compare_and_swap;
}
/// Whether the scope of each of two accesses holds the thread of the other.
constexpr bool are_in_scope(AccessKind a, AccessKind b, Scope distance) {
  return scope_of(a) >= distance && scope_of(b) >= distance;
}
/// Whether a GPU makes the access in its L2 cache, which all blocks share, and so never in a stale
/// line of L1.
constexpr bool bypasses_l1(AccessKind kind) {
  return kind == AccessKind::uncached_read ||
         (is_strong(kind) && kind != AccessKind::peek && scope_of(kind) != Scope::block);
}

/// Whether two threads that are at most `distance` apart can race with these accesses.
constexpr bool can_race(AccessKind a, AccessKind b, Scope distance = Scope::gpu) {
  using enum AccessKind;
  if (is_read(a) && is_read(b)) return false;
  if (is_strong(a) && is_strong(b))
    return (a == strong_write && b == strong_write) || !are_in_scope(a, b, distance);
  // A compare-and-swap loop starts from a plain read, and survives a stale one.
  return !(is_read(a) && b >= compare_and_swap) && !(is_read(b) && a >= compare_and_swap);
}

inline constexpr auto conflicts_by_kind = [] {
  std::array<unsigned, static_cast<unsigned>(AccessKind::block_compare_and_swap) + 1> sets{};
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
