/// @file
/// Memory orders, scopes and fences.
#pragma once

#include "sim/ops/memory/memory_access.hpp"

namespace course::sim {

/// Takes the order and the scope of a load, a store or an atomic.
void take_ordering(Decoder& decoder, MemoryOptions& options);

/// Notes that the kernel passes signals in this state space, so its volatile accesses may too.
void note_signals_in(Decoder& decoder, Space space);

constexpr AccessKind atomic_kind(MemoryOptions options, bool compares) {
  using enum AccessKind;
  if (spans_blocks(options.scope)) return compares ? compare_and_swap : atomic;
  return compares ? block_compare_and_swap : block_atomic;
}

/// Decodes `fence` and `membar`.
void decode_fence(Decoder& decoder);

}  // namespace course::sim
