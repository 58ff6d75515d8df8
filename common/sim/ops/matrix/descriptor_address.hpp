/// @file
/// Lets a kernel put a shared address into a descriptor without a mask. On a GPU such an address
/// has only 18 bits. Here its provenance would run into the descriptor's next field.
#pragma once

#include "sim/compile/decoder.hpp"

namespace course::sim {

/// Call it after each PTX instruction is decoded. If that divides an address by 16 for a wgmma of
/// the same function, this drops the provenance from its result.
void emit_descriptor_address(Decoder& decoder);

}  // namespace course::sim
