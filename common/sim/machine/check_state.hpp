/// @file
/// What the checks keep for each core, and the limit on how much shadow memory that may be.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

#include "sim/machine/grid.hpp"
#include "sim/shadow/happens_before.hpp"
#include "sim/shadow/mistakes.hpp"
#include "sim/shadow/shadow_memory.hpp"
#include "sim/shadow/spilled_reads.hpp"

namespace course::sim {

/// The records of a cell in a summarized page. They are kept for a short while, so that the block
/// that is running can still be checked against itself.
struct RecentCell {
  std::array<Record, 3> planes;
  bool is_complete = false;  ///< The summary held nothing of that block when these began.
};

class CheckState {
 public:
  /// Summarizes the oldest fine-grained shadow pages if this core holds more than its share of
  /// records, and abandons vector clocks that have grown too large. No page may be locked.
  void limit_shadow_memory(const Grid& grid);

  MistakeLog mistakes;
  ClockGraph clocks;
  RecordPool records;
  SpillPool spills;
  std::unordered_map<std::uint64_t, RecentCell> recent_cells;  ///< By address and size.

 private:
  std::size_t device_bytes(const Grid& grid);

  std::size_t device_bytes_ = 0;  ///< It is 0 until it is first needed.
};

}  // namespace course::sim
