// Instructions that take an address, and leave the memory behind it alone.

#include "sim/machine/block.hpp"
#include "sim/ops/memory/memory_access.hpp"
#include "sim/ops/memory/opcodes.hpp"
#include "sim/program/moves.hpp"

namespace course::sim {
namespace {

void decode_cvta(Decoder& decoder) {
  const bool from_generic = decoder.take("to");
  const Space space = take_memory_modifiers(decoder).space;
  if (decoder.take_type() != ptx::Type::u64) decoder.unsupported();
  const Slot address = decoder.source(1, ptx::Type::u64);
  if (space != Space::shared) return emit_move(decoder, decoder.operand(0), address);
  decoder.emit(
      add_wide, {decoder.result(0, ptx::Type::u64)},
      {address, decoder.constant(from_generic ? -shared_window : shared_window, ptx::Type::u64)});
}

void is_in_space(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const MemoryOptions options = memory_options(instruction);
  for_each_lane(lanes, [&](unsigned lane) {
    const Address address = registers.get(instruction.source(0), lane);
    bool inside = space_of(address) == options.space;
    if (inside && options.space == Space::global) {
      const Allocation* allocation = warp_of(registers).core.grid.memory.find(address);
      inside = (allocation != nullptr && allocation->kind == MemoryKind::constant) ==
               (options.operation != 0);
    }
    if (const Warp& warp = warp_of(registers);
        inside && instruction.stays_in_block && (warp.block.has_peers() || warp.program.uses_ranks))
      inside = shared_address::rank(address) == warp.block.rank;
    registers.set(instruction.result(), lane, inside ? 1 : 0);
  });
}

void decode_isspacep(Decoder& decoder) {
  const bool constant = decoder.take_one_of({"const", "param"}).has_value();
  const MemoryOptions options{
      .space = constant ? Space::global : take_memory_modifiers(decoder).space,
      .operation = constant};
  decoder
      .emit(is_in_space, {decoder.result(0, ptx::Type::pred)}, {decoder.source(1, ptx::Type::u64)})
      .options = std::bit_cast<std::uint32_t>(options);
}

/// mapa. A generic address that is not in shared memory becomes one that names no variable.
template <bool IsGeneric>
void map_to_rank(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  for_each_lane(lanes, [&](unsigned lane) {
    Address address = registers.get(instruction.source(0), lane);
    if (IsGeneric && space_of(address) != Space::shared) address = shared_window;
    registers.set(instruction.result(), lane,
                  shared_address::in_rank(address, registers.get(instruction.source(1), lane)));
  });
}

void decode_mapa(Decoder& decoder) {
  const Handler run = decoder.take("shared::cluster") ? map_to_rank<false> : map_to_rank<true>;
  const ptx::Type type = decoder.take_type();
  decoder.compiler().program().uses_ranks = true;
  decoder.emit(run, {decoder.result(0, type)},
               {decoder.source(1, type), decoder.source(2, ptx::Type::u32)});
}

void rank_of_address(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  for_each_lane(lanes, [&](unsigned lane) {
    registers.set(instruction.result(), lane,
                  shared_address::rank(registers.get(instruction.source(0), lane)));
  });
}

void decode_getctarank(Decoder& decoder) {
  decoder.take("shared::cluster");
  decoder.compiler().program().uses_ranks = true;
  decoder.emit(rank_of_address, {decoder.result(0, ptx::Type::u32)},
               {decoder.source(1, decoder.take_type())});
}

/// Advice to the caches, which any address may be given.
void decode_cache_advice(Decoder& decoder) {
  for (const std::string& modifier : decoder.instruction().modifiers) decoder.take(modifier);
  if (decoder.instruction().opcode == "createpolicy")
    emit_move(decoder, decoder.operand(0), decoder.constant(0, ptx::Type::b64));
}

}  // namespace

void add_address_opcodes(OpcodeTable& table) {
  table.insert({{"cvta", decode_cvta},
                {"isspacep", decode_isspacep},
                {"mapa", decode_mapa},
                {"getctarank", decode_getctarank}});
  for (const char* advice : {"prefetch", "prefetchu", "applypriority", "discard", "createpolicy"})
    table[advice] = decode_cache_advice;
}

}  // namespace course::sim
