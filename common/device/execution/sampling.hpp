/// \file
/// Keeps a sampled run cheap, however many launches and copies the program makes.
#pragma once

#include "device/work/task.hpp"
#include "sim/launch.hpp"

#include <cstddef>
#include <cstdint>

namespace course::device {

class SampledRun {
 public:
  explicit SampledRun(const sim::Sampling& sampling) : sampling_(sampling) {}

  /// How to sample the next launch. Once the budget is spent, launches run no blocks at all.
  [[nodiscard]] sim::Sampling next_launch() const {
    sim::Sampling sampling = sampling_;
    if (launches_ >= most_launches || steps_ > 2 * sampling.steps_in_launch) sampling.blocks = 0;
    return sampling;
  }
  void note_launch(const sim::LaunchResult& result) {
    const sim::Sample& sample = result.profile->sample;
    ++launches_;
    steps_ += sample.steps;
    sampling_.follows_missing_data = sample.used_missing_data;
  }

  /// Whether to carry out a task that is not a kernel. A copy or memset that is left out leaves
  /// stale data behind, so later launches report no mistakes.
  bool admits(const Task& task) {
    std::size_t bytes = 0;
    if (const auto* copy = std::get_if<CopyTask>(&task)) bytes = copy->extent.bytes();
    if (const auto* fill = std::get_if<FillTask>(&task)) bytes = fill->extent.bytes();
    const bool fits = bytes <= bytes_left_;
    if (fits) bytes_left_ -= bytes;
    sampling_.follows_missing_data |= !fits;
    return fits;
  }

 private:
  static constexpr std::uint64_t most_launches = 64;

  sim::Sampling sampling_;
  std::uint64_t launches_ = 0, steps_ = 0;
  std::size_t bytes_left_ = std::size_t{8} << 20;
};

}  // namespace course::device
