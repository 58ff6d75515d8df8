/// @file
/// Runs code at a size that is too large to simulate whole, and reasons from the blocks that ran.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "grading/simulator.hpp"
#include "sim/sample.hpp"

namespace course::grading {

/// Like observe(), but each launch runs only a sample of its blocks, which its `profile.sample`
/// describes. Fails the check on a finding, or if no kernel was launched. Whatever the code keeps
/// on the device may be spoilt afterwards, so do this last in a check.
Observation sample_of(const std::function<void()>& code, const sim::Sampling& sampling = {});

std::uint64_t blocks_in(const Launch& launch);
std::uint64_t threads_in_block(const Launch& launch);

/// The launches whose kernels ran. A launch that a graph captured is not among them, but each
/// time that the graph ran it is.
std::vector<Call> kernels_run(const Observation& run);

/// The sampled blocks of a launch in the order of the grid.
std::vector<sim::SampledBlock> sampled_blocks(const Launch& launch);

bool all_sampled_blocks_finished(const Launch& launch);

enum class Access { read, written };

/// The most bytes that all blocks together can have read or written, if none does more than the
/// busiest of the sample. It counts one allocation, or all if that is null. Nothing if it is not
/// known, as when a block had to be cut off in a loop that reads or writes.
std::optional<double> most_bytes(const Observation& run, Access access,
                                 const void* allocation = nullptr);

/// Fails if kernels leave partial results for a last launch, which reads only some of them.
/// That is what a fixed limit on their number looks like.
void require_partial_results_used(const Observation& run);

}  // namespace course::grading
