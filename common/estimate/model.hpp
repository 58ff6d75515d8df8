/// @file
/// Predicts a launch's time: for a profile, and for the virtual clock.
#pragma once

#include "estimate/estimate.hpp"
#include "estimate/machine_code.hpp"
#include "estimate/rates.hpp"
#include "sim/activity.hpp"

namespace course::estimate {

/// What decides how many blocks of a launch a multiprocessor holds.
struct LaunchShape {
  model::Dim3 grid, block;
  int blocks_per_sm = 1;
  int registers = 0;
  std::size_t shared_bytes = 0;  ///< Of a block.
  std::size_t local_bytes = 0;   ///< Of a thread.
};

/// How a launch occupies the GPU.
struct GpuTime {
  double seconds = 0;  ///< Until the next launch of its stream can start.
  /// The part of that for which a launch in another stream must wait too.
  double exclusive_seconds = 0;
};

struct Prediction {
  Estimate estimate;
  GpuTime time;
};

/// `code` is the kernel's SASS, or empty if there is none. At least one block must have run.
Prediction predict(const sim::Activity& activity, const MachineCode& code, const LaunchShape& shape,
                   const Rates& rates);

/// For work whose activity is not known, and is taken to be spread evenly and to waste nothing.
GpuTime ideal_time(double warp_instructions, double dram_bytes, const Rates& rates);

}  // namespace course::estimate
