/// @file
/// How often each SASS instruction runs, given how often the simulator ran each PTX instruction.
///
/// ptxas says which PTX instruction each of its own came from. But it also unrolls loops, turns
/// branches into predicates, and moves instructions in and out of loops. So the instructions of a
/// basic block vote on its count, and those that ptxas seldom moves have the most votes.
#pragma once

#include <cstddef>
#include <vector>

#include "estimate/machine_code.hpp"

namespace course::estimate {

/// One SASS instruction in one launch.
struct Step {
  const MachineInstruction* instruction = nullptr;
  std::size_t source = 0;    ///< Its PTX instruction, in Activity::instructions.
  double warps = 0;          ///< How many execute it.
  double longest_warps = 0;  ///< The same, if only the longest warp of each block counts.

  /// If a loop starts here, the index just past its end, and how often longest warps enter it.
  std::size_t loop_end = 0;
  double loop_entries = 0;
};

/// A step for each instruction of `code`, which must outlive them.
std::vector<Step> count_executions(const MachineCode& code, const sim::Activity& activity);

}  // namespace course::estimate
