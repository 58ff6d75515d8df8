/// @file
/// Runs a grid: one Scheduler on the calling thread, and more on other cores if the work is long.
#pragma once

#include <deque>
#include <span>

#include "sim/engine/scheduler.hpp"

namespace course::sim {

class Engine {
 public:
  explicit Engine(Grid& grid) : grid_(grid) {}

  /// Returns once the launch has ended on every core. `sample` is null unless it is sampled.
  void run(std::span<Observer* const> observers, const SampleLimits* sample);

  /// One for each core that took part. They hold what the launch did.
  [[nodiscard]] std::deque<Scheduler>& schedulers() { return schedulers_; }

 private:
  Grid& grid_;
  GridProgress progress_;
  std::deque<Scheduler> schedulers_;
};

}  // namespace course::sim
