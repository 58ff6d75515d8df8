/// @file
/// Records what each block of a sampled launch does.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/checks/habit.hpp"
#include "sim/sample.hpp"

namespace course::sim {

/// Follows one block at a time. `instructions` is always the worker's count so far.
class Sampler {
 public:
  explicit Sampler(const Sampling& sampling) : sampling_(sampling) {}

  void begin_block(std::uint64_t index, std::uint64_t threads, std::uint64_t instructions);
  void record(unsigned warp, const Request& request, Group group);
  void end_block(SampledBlock::Ending ending, const Location& waits_at, std::uint64_t instructions);

  [[nodiscard]] bool block_is_spent(std::uint64_t instructions) const {
    return steps(instructions) - block_began_ > sampling_.steps_in_block;
  }
  [[nodiscard]] bool launch_is_spent(std::uint64_t instructions) const;

  Sample sample;

 private:
  [[nodiscard]] std::uint64_t steps(std::uint64_t instructions) const;

  const Sampling sampling_;
  std::vector<double> work_by_thread_;
  std::uint64_t global_runs_ = 0, block_began_ = 0;
};

}  // namespace course::sim
