/// @file
/// Decides which child runs next, and counts the launches that are pending.
///
/// A child starts once its parent's threads have all ended and what it waits for is complete. Work
/// is complete when it and all its descendants have run. Whatever is ready runs oldest first, so
/// the tree grows level by level, as it does on a GPU.
#pragma once

#include <deque>
#include <span>

#include "sim/children/work.hpp"

namespace course::sim {

class Schedule {
 public:
  /// Queues a child of the grid that is running.
  void add(Work& work, std::span<Work* const> predecessors);
  /// The next work to run, or null if all is complete.
  Work* take_next();
  /// Its own threads have ended.
  void note_ran(Work& work);

  /// The launches that are not complete. One that has only tail launches left does not count.
  [[nodiscard]] std::size_t pending() const { return pending_; }
  /// Those of them that have Work::takes_slot.
  [[nodiscard]] std::size_t slots_taken() const { return slots_taken_; }

 private:
  void release(Work& work);
  /// All but the tail launches of this work are complete.
  void begin_tails(Work& work);

  std::deque<Work*> ready_;
  std::size_t pending_ = 0, slots_taken_ = 0;
};

}  // namespace course::sim
