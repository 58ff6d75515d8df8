/// @file
/// Records what each block of a sampled launch does, and counts the steps that this takes.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/machine/core.hpp"
#include "sim/sample.hpp"

namespace course::sim {

/// It relies on the clusters running one at a time, as those of a sampled launch do.
class SampleRecorder final : public Observer {
 public:
  explicit SampleRecorder(const Sampling& sampling) : sampling_(sampling) {}

  [[nodiscard]] Needs needs() const override { return {.instructions = false}; }
  void on_block_start(const Block& block) override;
  void on_access(const Warp& warp, const Instruction& instruction, const Request& request,
                 AccessGroup group) override;
  void on_block_end(const Block& block, BlockEnding ending) override;

  /// Whether the current cluster, or the whole launch, has had all the steps that Sampling allows.
  [[nodiscard]] bool block_is_spent(const Core& core) const {
    return steps(core) - block_began_ > sampling_.steps_in_block * core.grid.blocks_in_cluster;
  }
  [[nodiscard]] bool launch_is_spent(const Core& core) const;

  Sample sample;

 private:
  [[nodiscard]] std::uint64_t steps(const Core& core) const;
  SampledBlock& record_of(const Block& block);

  const Sampling sampling_;
  std::vector<std::vector<double>> work_by_thread_;  ///< In each block of the current cluster.
  std::vector<double> work_in_bulk_;                 ///< What the bulk copies of each have moved.
  std::uint64_t global_runs_ = 0;  ///< Runs of adjacent global addresses accessed so far.
  std::uint64_t block_began_ = 0;  ///< The number of steps when the current block began.
};

}  // namespace course::sim
