/// @file
/// Chooses the blocks of a sampled launch, and records what each of them does.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/checks/habit.hpp"
#include "sim/sample.hpp"

namespace course::sim {

/// At most `wanted` different blocks of a grid, in the order in which they are to run. The ends and
/// the middle come first. The rest are spread evenly, but for the powers of four, which show where
/// the work ends in a grid that is far too large.
std::vector<std::uint64_t> choose_blocks(std::uint64_t grid_blocks, std::uint32_t wanted);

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
