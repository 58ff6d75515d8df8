/// @file
/// Checks the global memory that bulk copies read and write.
#pragma once

#include <functional>

#include "sim/machine/pending_operations.hpp"
#include "sim/shadow/access_group.hpp"

namespace course::sim {

class Block;

/// Whether a proxy fence lies between an ordinary store and what `thread` of the block does now.
/// Another block's fences are not kept, so for its stores any such fence in the kernel will do.
bool is_fenced(const Block& block, const Epoch& store, Space space, unsigned thread);

/// Whether a thread of this launch has written some of these global bytes with an ordinary store.
bool was_stored_to(const Warp& warp, const Region& region, ByteRange range);

/// Checks the global side of a bulk copy that `warp` begins now against the other pending ones and
/// against earlier accesses, and records a load or a reduction. A store is recorded as it is made.
/// As with threads, two stores of the same values do not conflict. So for a plain store, `changes`
/// says whether it gives some of these bytes new values.
void check_bulk_in_global(Warp& warp, const AsyncOperation& operation,
                          const std::function<bool(const Region&, ByteRange)>& changes = {});

/// Checks a thread's own access to global memory against its block's pending bulk copies.
void check_against_bulk_copies(Warp& warp, AccessGroup group, Record access);

}  // namespace course::sim
