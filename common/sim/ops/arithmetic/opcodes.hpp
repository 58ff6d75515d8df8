/// @file
/// The instructions that work on registers alone.
#pragma once

#include "ptx/module.hpp"
#include "sim/compile/decoder.hpp"

namespace course::sim {

/// Adds integer, bit, floating-point, comparison, move and conversion instructions.
void add_arithmetic_opcodes(OpcodeTable& table);

/// The floating-point arithmetic of atom and red, on the bits of one value of `type`.
/// Shared memory uses the ordinary adder. That of global memory flushes f32 and quiets no NaN.
enum class AtomicFloat : std::uint8_t { add, min, max };
std::uint64_t atomic_float(AtomicFloat operation, ptx::Type type, bool in_shared, std::uint64_t old,
                           std::uint64_t operand);

}  // namespace course::sim
