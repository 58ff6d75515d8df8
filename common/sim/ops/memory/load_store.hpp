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

/// Gives the access that was just emitted the handler `again`, if it always follows one with the
/// same entry in the pattern cache and nothing writes their address register in between. That is
/// the condition of Offsets::same_register, and an unrolled loop over a tile meets it.
void use_if_address_repeats(Decoder& decoder, Slot address, Handler again);

Request request_of(const Instruction& instruction, Operation operation, std::uint32_t bytes);

AccessKind plain_read_kind(MemoryOptions options);
/// Checks a volatile or atomic load, and lets it take the vector clocks at its addresses.
void check_signal_load(Warp& warp, const Instruction& instruction, AccessGroup group);
/// Checks and makes any store. If it is a signal, it also releases what its fences have ordered.
void store_and_signal(Warp& warp, const Instruction& instruction, AccessGroup group,
                      const std::byte* values);

/// Asks the host for the memory that the instruction will probably access some warps from now. The
/// host's own prefetcher stops at the end of a page.
template <Offsets How>
[[gnu::always_inline]] inline void prefetch_ahead(CachedPattern& cached,
                                                  const Instruction& instruction,
                                                  AccessGroup group) {
  constexpr std::intptr_t accesses_ahead = 8, line = 64;
  const std::uint32_t shift = group.shift - instruction.offset;
  if (shift != cached.last_shift)
    cached.stride = static_cast<std::int32_t>(shift - cached.last_shift);
  cached.last_shift = shift;
  const std::intptr_t ahead =
      reinterpret_cast<std::intptr_t>(group.region().data) + accesses_ahead * cached.stride;
  __builtin_prefetch(reinterpret_cast<const void*>(ahead + group.begin()));
  __builtin_prefetch(reinterpret_cast<const void*>(ahead + group.begin() + line));
  if constexpr (How != Offsets::adjacent_words)
    __builtin_prefetch(reinterpret_cast<const void*>(ahead + group.end() - 1));
}

/// The entry to the fast path of loads and stores. True, with `group` set, if the access hits in
/// the pattern cache and no register is tainted. It sends no event to observers.
template <class W, Offsets How = Offsets::compared>
[[gnu::always_inline]] inline bool hits_pattern_cache(const Instruction& instruction, Warp& warp,
                                                      LaneMask lanes, AccessGroup& group) {
  Core& core = warp.core;
  CachedPattern& cached = core.pattern_cache.entry(instruction);
  if ((How == Offsets::adjacent_words && !cached.is_run_of_words) ||
      (How == Offsets::same_register && cached.matched_by != &warp) || warp.taint.any() ||
      !cached.matches<W, How>(warp.block, warp.read<W>(instruction.source(0)), instruction.offset,
                              lanes, group))
    return false;
  if constexpr (How != Offsets::same_register) cached.matched_by = &warp;
  if constexpr (verifies_fast_paths) {
    verify(cached.request.address == instruction.source(0) && group.lanes() == lanes,
           "the cached access has the same register and lanes");
    verify_resolved(warp, instruction, cached.request, group);
  }
  if constexpr (sizeof(W) == 8) {
    core.global_bytes += cached.global_bytes;
    prefetch_ahead<How>(cached, instruction, group);
  }
  return true;
}

/// Shows the observers an access that has hit in the pattern cache.
inline void observe_hit(const Instruction& instruction, Warp& warp, AccessGroup group) {
  warp.core.observers.access(warp, instruction, warp.core.pattern_cache.entry(instruction).request,
                             group);
}

}  // namespace course::sim
