/// @file
/// Runs a copy or a memset that a kernel has queued.
#pragma once

#include "sim/children/conflict_check.hpp"
#include "sim/children/outcome.hpp"

namespace course::sim {

/// One that does not fit in its buffers gets a finding, and moves nothing.
void run_transfer(const Work& work, const TransferTask& task, Memory& memory,
                  ConflictCheck& conflicts, Outcome& outcome);

}  // namespace course::sim
