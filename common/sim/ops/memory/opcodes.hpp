/// @file
/// The instructions that take an address, and the fences between them.
#pragma once

#include "sim/compile/decoder.hpp"

namespace course::sim {

void add_load_opcodes(OpcodeTable& table);
void add_store_opcodes(OpcodeTable& table);
void add_address_opcodes(OpcodeTable& table);
void add_atomic_opcodes(OpcodeTable& table);
void add_async_copy_opcodes(OpcodeTable& table);
void add_mbarrier_opcodes(OpcodeTable& table);

}  // namespace course::sim
