/// @file
/// What loads and stores have in common.
#pragma once

#include "sim/checks/slow_twins.hpp"
#include "sim/machine/block.hpp"
#include "sim/ops/memory/memory_access.hpp"

namespace course::sim {

inline constexpr std::size_t widest_access = 32;

MemoryOptions take_load_store_modifiers(Decoder& decoder);
MemoryOptions options_for(const Pointer& pointer, ptx::Type type);
/// Makes the instruction unsupported unless `count` elements of the type are one access.
void check_width(Decoder& decoder, ptx::Type type, std::size_t count);
/// Whether the access may take the fast path. It must be an ordinary access to global or shared
/// memory, whose source line does not depend on who called its function.
bool is_plain(const Decoder& decoder, MemoryOptions options);

Request request_of(const Instruction& instruction, Operation operation, std::uint32_t bytes);

AccessKind plain_read_kind(MemoryOptions options);
/// Checks a volatile or atomic load, and lets it take the vector clocks at its addresses.
void check_signal_load(Warp& warp, const Instruction& instruction, AccessGroup group);
/// Checks and makes any store. If it is a signal, it also releases what its fences have ordered.
void store_and_signal(Warp& warp, const Instruction& instruction, AccessGroup group,
                      const std::byte* values);

/// The entry to the fast path of loads and stores. True, with `group` set, if the access hits in
/// the pattern cache, no register is tainted and no observer wants to see it.
template <class W>
[[gnu::always_inline]] inline bool hits_pattern_cache(const Instruction& instruction, Warp& warp,
                                                      LaneMask lanes, AccessGroup& group) {
  Core& core = warp.core;
  const CachedPattern& cached = core.pattern_cache.entry(instruction);
  if (warp.taint.any() || core.observers.want_accesses() ||
      !cached.matches(warp.block, warp.read<W>(instruction.source(0)), instruction.offset, lanes,
                      group))
    return false;
  if constexpr (verifies_fast_paths) {
    verify(cached.request.address == instruction.source(0) && group.lanes() == lanes,
           "the cached access has the same register and lanes");
    verify_resolved(warp, instruction, cached.request, group);
  }
  if constexpr (sizeof(W) == 8) {
    core.global_bytes += cached.global_bytes;
    // The next warps mostly access the addresses that follow, and the host's own prefetcher stops
    // at the end of a page.
    constexpr std::uintptr_t ahead = 1024, line = 64;
    const auto here = reinterpret_cast<std::uintptr_t>(group.region().data + group.begin());
    __builtin_prefetch(reinterpret_cast<const void*>(here + ahead));
    __builtin_prefetch(reinterpret_cast<const void*>(here + ahead + line));
  }
  return true;
}

}  // namespace course::sim
