/// @file
/// Finds the mbarrier whose phase does not end, or that gets too many arrivals.
#pragma once

#include <cstdint>
#include <span>

#include "sim/shadow/async_facts.hpp"

namespace course::sim {

class Block;

MbarrierName mbarrier_at(Block& block, std::uint32_t address);

/// For a launch in deadlock: reports the mbarrier that is most likely its cause, if threads of
/// these blocks wait for any.
void report_stuck_mbarrier(std::span<Block* const> blocks);

/// The same for a block that has ended or trapped, if a thread had waited for long before that.
/// Many programs put a limit on their waits, so that a mistake does not hang the GPU.
void report_abandoned_wait(Block& block, StuckMbarrier::Outcome outcome);

/// For a thread that goes on too early: reports the mbarrier if the reason is that a long wait for
/// its bytes was in vain.
void check_for_missing_bytes(Block& block, std::uint32_t address);

/// Completes the facts with the state of the mbarrier, and reports them.
void report_excess_arrival(Block& owner, std::uint32_t address, const Actor& actor,
                           ExcessArrival facts);

}  // namespace course::sim
