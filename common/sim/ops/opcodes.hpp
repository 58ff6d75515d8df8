/// @file
/// Every instruction that is simulated, and the few that the decoder itself emits.
#pragma once

#include <string_view>

#include "sim/ops/decoder.hpp"

namespace course::sim {

/// Emits the code for the decoder's instruction.
void decode(Decoder& decoder);

void add_load_opcodes(OpcodeTable& table);
void add_store_opcodes(OpcodeTable& table);
void add_address_opcodes(OpcodeTable& table);
void add_atomic_opcodes(OpcodeTable& table);
void add_async_copy_opcodes(OpcodeTable& table);
void add_mbarrier_opcodes(OpcodeTable& table);
void add_stack_opcodes(OpcodeTable& table);
void add_warp_opcodes(OpcodeTable& table);
void add_control_opcodes(OpcodeTable& table);

/// A slot that holds `%tid.x` or one of its relatives.
Slot special_register(Decoder& decoder, std::string_view name);

/// Emits a call of vprintf, malloc or another function that the driver provides. False if there is
/// none of that name.
bool emit_library_call(Decoder& decoder, std::string_view name, const ptx::Operand* results,
                       const ptx::Operand* arguments);

/// Lets `result` stand for `value` if it can, and copies it otherwise.
void emit_move(Decoder& decoder, const ptx::Operand& result, Slot value);

void add_wide(const Instruction& instruction, Registers& registers, LaneMask lanes);
void widen_unsigned(const Instruction& instruction, Registers& registers, LaneMask lanes);
void widen_signed(const Instruction& instruction, Registers& registers, LaneMask lanes);
void narrow_word(const Instruction& instruction, Registers& registers, LaneMask lanes);
void do_nothing(const Instruction& instruction, Registers& registers, LaneMask lanes);
/// Its `target` is an index into Program::unsupported.
void stop_as_unsupported(const Instruction& instruction, Registers& registers, LaneMask lanes);

}  // namespace course::sim
