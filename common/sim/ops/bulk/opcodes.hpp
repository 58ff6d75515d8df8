/// @file
/// The instructions of the tensor memory accelerator: bulk and tensor copies, st.async and
/// red.async.
#pragma once

#include "sim/compile/decoder.hpp"

namespace course::sim {

/// Decodes a `cp`, `st` or `red` that is one of these. False for any other instruction.
bool try_decode_bulk(Decoder& decoder);

void add_tensor_map_opcodes(OpcodeTable& table);

}  // namespace course::sim
