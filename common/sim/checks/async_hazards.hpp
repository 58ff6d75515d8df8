/// @file
/// Works out what a program lacks, once an access has been found to clash with an asynchronous one.
#pragma once

#include "sim/machine/pending_operations.hpp"
#include "sim/shadow/mistakes.hpp"

namespace course::sim {

class Block;

/// Completes the facts about an access by `warp` that does not come after the end of `earlier`.
AsyncHazard after_unfinished(AsyncHazard hazard, const Warp& warp, const AsyncAccess& earlier);

/// Completes the facts about an operation that `warp` begins, and that does not come after the
/// ordinary access by `hazard.other`.
Mistake before_unordered(AsyncHazard hazard, const Warp& warp, const AsyncAccess& later);

/// Reports the operations that are still under way now that the block's last thread has ended.
void check_pending_at_end(Block& block);

}  // namespace course::sim
