/// @file
/// The instructions that take a texture or a surface object.
#pragma once

#include "sim/compile/decoder.hpp"

namespace course::sim {

void add_fetch_opcodes(OpcodeTable& table);
void add_surface_opcodes(OpcodeTable& table);
void add_texture_query_opcodes(OpcodeTable& table);

}  // namespace course::sim
