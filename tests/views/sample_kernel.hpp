/// @file
/// A profiled kernel with round numbers, for the tests of what shows one.
#pragma once

#include <catch2/catch_test_macros.hpp>

#include "estimate/kernel_profile.hpp"
#include "support/text.hpp"

namespace course::test {

/// One line makes 1000 loads of this many sectors each. The kernel moves 2 MB and does 4 MFLOP, on
/// a GPU with 1 TB/s and 20 TFLOP/s.
inline estimate::KernelProfile sample_kernel(const std::string& name, double seconds,
                                             std::uint64_t sectors = 4,
                                             std::uint64_t ideal_sectors = 4) {
  const model::Location place{"a.cu", 7};
  sim::LineProfile line{.location = place, .worst_global = {{.lanes = 1, .bytes = 4}}};
  line.counters.instructions = 1000;
  line.counters.thread_instructions = 32'000;
  line.counters.global_loads = {
      .requests = 1000, .sectors = 1000 * sectors, .ideal_sectors = 1000 * ideal_sectors};
  estimate::KernelProfile kernel{
      .name = name, .full_name = name + "(float*)", .launches = 1, .total_seconds = seconds};
  kernel.profile.add(line);
  estimate::Estimate& estimate = kernel.estimate;
  estimate.seconds = seconds;
  estimate.limiter = estimate::Limiter::dram;
  estimate.by_limiter[estimate::Limiter::dram] = 0.9 * seconds;
  estimate.gpu = "H100";
  estimate.is_measured = true;
  estimate.usual_error = 0.2;
  estimate.bytes = {.least = 2e6, .l2 = 2e6, .dram = 2e6, .cold_dram = 2e6};
  estimate.roofline = {.flops = 4e6, .peak_flops_per_second = 20e12, .peak_bytes_per_second = 1e12};
  estimate.occupancy = {.theoretical = 1, .achieved = 1};
  estimate.lines = {{place, seconds, estimate::Limiter::dram}};
  return kernel;
}

/// The text on one line, once it is seen to fit a terminal.
inline std::string unfolded(const std::string& text) {
  for (const auto& line : support::lines_of(text)) CHECK(support::display_width(line) <= 80);
  return support::single_spaced(text);
}

}  // namespace course::test
