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
  return with_scope(compares ? AccessKind::compare_and_swap : AccessKind::atomic, options.scope);
}

/// Decodes `fence` and `membar`.
void decode_fence(Decoder& decoder);

}  // namespace course::sim
