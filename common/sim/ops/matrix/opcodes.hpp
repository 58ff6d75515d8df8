/// @file
/// The tensor cores' instructions: mma, wmma, wgmma, and those that move their fragments.
#pragma once

#include "sim/compile/decoder.hpp"

namespace course::sim {

void add_matrix_opcodes(OpcodeTable& table);
/// wgmma and setmaxnreg.
void add_warpgroup_opcodes(OpcodeTable& table);

}  // namespace course::sim
