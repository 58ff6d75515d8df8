/// @file
/// What all the instructions that touch memory share: their modifiers and their addresses.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/checks/bounds.hpp"
#include "sim/compile/decoder.hpp"

namespace course::sim {

enum class Strength : std::uint8_t { plain, is_volatile, atomic };

/// Instruction::options of an instruction that touches memory.
struct MemoryOptions {
  Space space : 3 = Space::generic;
  Strength strength : 2 = Strength::plain;
  bool releases : 1 = false;
  Scope scope : 2 = Scope::gpu;
  bool acquires : 1 = false, skips_l1 : 1 = false;
  bool speculative : 1 = false;        ///< See Dataflow::may_be_speculative.
  bool aggregate : 1 = false;          ///< See Dataflow::moves_aggregate.
  bool checked_by_atomic : 1 = false;  ///< See is_peek().
  bool result_used : 1 = false;
  std::uint8_t unused : 2 = 0;
  std::uint8_t operation = 0;  ///< The operation within its family, such as which atomic.
  ptx::Type type = ptx::Type::b32;
};

inline MemoryOptions memory_options(const Instruction& instruction) {
  return std::bit_cast<MemoryOptions>(instruction.options);
}

/// Takes the state space, the ordering, the scope and the cache hints.
MemoryOptions take_memory_modifiers(Decoder& decoder);

/// An `[address]` operand.
struct Displaced {
  Slot base;
  std::int32_t offset = 0;
};
Displaced decode_address(Decoder& decoder, const ptx::Operand& operand, Space space);

/// Emits the sum of its two parts, as 64 bits.
Slot sum_of(Decoder& decoder, const Displaced& address);

/// An `[address]` operand, reduced to one 64-bit address.
struct Pointer {
  Slot address;
  std::optional<ptx::Space> space;  ///< Empty for a generic address.
};
/// Decodes operand `index`, and takes the state space from among the modifiers.
Pointer decode_pointer(Decoder& decoder, std::size_t index);

/// Emits an ordinary load or store, with all its checks, of adjacent elements of `type` per lane.
void emit_load(Decoder& decoder, const std::vector<Slot>& results, ptx::Type type,
               const Pointer& from);
void emit_store(Decoder& decoder, const std::vector<Slot>& values, ptx::Type type,
                const Pointer& to);

/// Emits an instruction whose first source is the address.
Instruction& emit_access(Decoder& decoder, Handler run, const std::vector<Slot>& results,
                         const Displaced& address, std::vector<Slot> values, MemoryOptions options);

/// Ends the block's time slice after a store that may be a signal to other blocks.
void emit_pause(Decoder& decoder, MemoryOptions options);

/// An access that a library call makes for one lane. It puts the address in a scratch register.
Request request_for_library(Warp& warp, unsigned lane, Address address, Operation operation,
                            std::uint32_t bytes);

/// A checked load by one lane on behalf of a library call. False if the address is bad.
bool read_for_library(Warp& warp, const Instruction& instruction, unsigned lane, Address address,
                      void* to, std::uint32_t bytes);

}  // namespace course::sim
