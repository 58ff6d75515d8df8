/// @file
/// The functions of the device runtime, which nvcc leaves in the PTX as calls of `__cudaCDP2...`.
#pragma once

#include <string_view>

#include "sim/compile/decoder.hpp"

namespace course::sim {

/// Emits a call of one. False if the name is not the device runtime's. Throws CannotDecode if it
/// is, and the function is not simulated.
bool emit_runtime_call(Decoder& decoder, std::string_view name, const ptx::Operand* results,
                       const ptx::Operand* arguments);

}  // namespace course::sim
