/// @file
/// Tells the learner's own kernels from those that CUB or Thrust wrote for them.
#pragma once

#include "grading/simulator.hpp"

namespace course::grading {

/// Fails if a launched kernel belongs to CUB or Thrust, or moves data with code from their headers.
/// CUDA's own intrinsics, cooperative groups and `cuda::atomic_ref` are welcome.
void reject_library_code(const Observation& run);

}  // namespace course::grading
