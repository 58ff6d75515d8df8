/// @file
/// The opcodes of each family of arithmetic, and the little that the families share.
#pragma once

#include <vector>

#include "sim/ops/arithmetic/lanewise.hpp"
#include "sim/ops/arithmetic/opcodes.hpp"

namespace course::sim::arithmetic {

// These three have opcodes in common, such as add. The instruction's type chooses among them.
OpcodeTable integer_opcodes();
OpcodeTable float_opcodes();
OpcodeTable half_opcodes();

OpcodeTable bit_opcodes();
OpcodeTable carry_opcodes();
OpcodeTable compare_opcodes();
OpcodeTable convert_opcodes();
OpcodeTable move_opcodes();
OpcodeTable video_opcodes();

/// add.cc, sub.cc and mad.cc, and their relatives that also read the carry.
void decode_with_carry(Decoder& decoder);
/// min and max of any floating-point type but f64, with any modifiers.
void decode_any_extreme(Decoder& decoder);
/// atomic_float() for the 16-bit types and their pairs.
u64 atomic_half(AtomicFloat operation, Type type, u64 a, u64 b);
/// Any instruction with .approx or .full.
void decode_approximate(Decoder& decoder);

/// `and`, `or` and `xor` of two predicates, in the order of their names in PTX.
enum class Logic : u8 { conjunction, disjunction, difference };
void emit_logic(Decoder& decoder, Logic logic, Slot result, Slot a, Slot b);
/// Joins two or four parts of `type`, the lowest first.
void emit_join(Decoder& decoder, Slot whole, const std::vector<Slot>& parts, Type type);
/// The handlers of mov and selp.
Handler copy_handler(const Decoder& decoder, Type type);
Handler select_handler(const Decoder& decoder, Type type);

}  // namespace course::sim::arithmetic
