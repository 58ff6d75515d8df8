/// @file
/// A launch's floating-point operations, as one would count them in its source.
#pragma once

#include "estimate/estimate.hpp"
#include "estimate/rates.hpp"
#include "sim/activity.hpp"

namespace course::estimate {

/// For how many cycles one warp's matrix instruction occupies a multiprocessor's tensor cores.
double tensor_cycles(const sim::InstructionActivity& instruction, const Rates& rates);

Roofline roofline_of(const sim::Activity& activity, const Rates& rates);

/// One warp's share of the passes through shared memory for a wgmma's matrices. 0 for any other.
double operand_passes(const sim::InstructionActivity& instruction, bool reads_a);

}  // namespace course::estimate
