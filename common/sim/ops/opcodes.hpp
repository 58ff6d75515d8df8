/// @file
/// Every instruction that is simulated.
#pragma once

#include <string_view>

#include "sim/compile/decoder.hpp"
#include "sim/compile/instruction_set.hpp"

namespace course::sim {

const InstructionSet& instruction_set();

void add_stack_opcodes(OpcodeTable& table);
void add_warp_opcodes(OpcodeTable& table);
void add_control_opcodes(OpcodeTable& table);

/// A slot that holds `%tid.x` or one of its relatives.
Slot special_register(Decoder& decoder, std::string_view name);

/// Emits a call of vprintf, malloc or another function that the driver provides. False if there is
/// none of that name.
bool emit_library_call(Decoder& decoder, std::string_view name, const ptx::Operand* results,
                       const ptx::Operand* arguments);

}  // namespace course::sim
