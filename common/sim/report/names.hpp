/// @file
/// What findings call threads, memory and its elements.
#pragma once

#include <cstdint>
#include <string>

#include "sim/launch.hpp"
#include "sim/shadow/mistakes.hpp"

namespace course::sim {

/// "block 3, thread 232", or "block (1, 2), thread (0, 15)".
std::string name_of(const Actor& actor, const Launch& launch);

std::string name_of_block(std::uint64_t index, const Launch& launch);

/// "block 5 (rank 1 of the cluster)", for a shared variable in the cluster of `member`.
std::string owner_of(const Place& place, const Actor& member, const Launch& launch);

/// "a 4000-byte buffer", "the 1024-byte __shared__ variable tile".
std::string name_of(const Place& place);

/// "the mbarrier full[2]", "the mbarrier at byte 4096 of smem".
std::string name_of(const MbarrierName& barrier);

/// "element 1000 of 1000", or "bytes 2 to 5 of 64".
std::string element(const Place& place, std::int64_t offset, std::int64_t bytes);

inline Location look_up(const LazyLocation& where) { return where ? where() : Location{}; }

}  // namespace course::sim
