/// @file
/// Whether a kernel's result depends on nothing but its launch and the memory that it accesses.
#pragma once

namespace course::sim {

struct Program;

/// It goes by lists of the instructions, special registers and library calls that are known to be
/// pure. So whatever is added to the simulator counts as impure until it is listed.
bool is_pure(const Program& program);

}  // namespace course::sim
