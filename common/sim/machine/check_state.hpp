/// @file
/// What the checks keep for each core, and the limit on how much shadow memory that may be.
#pragma once

#include <cstdint>

#include "sim/machine/grid.hpp"
#include "sim/shadow/happens_before.hpp"
#include "sim/shadow/mistakes.hpp"
#include "sim/shadow/shadow_memory.hpp"

namespace course::sim {

class CheckState {
 public:
  /// Forgets the oldest fine-grained shadow pages if this core holds more than its share of
  /// records. No page may be locked.
  void limit_shadow_memory(const Grid& grid);

  MistakeLog mistakes;
  ClockGraph clocks;
  RecordPool records;

 private:
  std::int64_t record_budget_ = 0;  ///< In bytes. It is 0 until it is first needed.
};

}  // namespace course::sim
