/// @file
/// The handlers that the compiler emits on its own: copies, changes of width and address sums.
///
/// A narrow register has 32 bits in each lane, and a wide one has 64.
#pragma once

#include "sim/program/instruction.hpp"

namespace course::sim {

void copy_narrow(const Instruction& instruction, Registers& registers, LaneMask lanes);
void copy_wide(const Instruction& instruction, Registers& registers, LaneMask lanes);
void add_wide(const Instruction& instruction, Registers& registers, LaneMask lanes);
void widen_unsigned(const Instruction& instruction, Registers& registers, LaneMask lanes);
void widen_signed(const Instruction& instruction, Registers& registers, LaneMask lanes);
void narrow_word(const Instruction& instruction, Registers& registers, LaneMask lanes);

}  // namespace course::sim
