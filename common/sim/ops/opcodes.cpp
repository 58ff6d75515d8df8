#include "sim/ops/opcodes.hpp"

#include "sim/compile/function_compiler.hpp"
#include "sim/engine/warp.hpp"
#include "sim/ops/arithmetic.hpp"

namespace course::sim {
namespace {

const OpcodeTable& opcodes() {
  static const OpcodeTable table = [] {
    OpcodeTable all;
    for (const auto add :
         {add_arithmetic_opcodes, add_load_opcodes, add_store_opcodes, add_address_opcodes,
          add_atomic_opcodes, add_async_copy_opcodes, add_mbarrier_opcodes, add_stack_opcodes,
          add_warp_opcodes, add_control_opcodes}) {
      add(all);
    }
    return all;
  }();
  return table;
}

template <class To, class From>
void resize(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const auto* from = registers.read<From>(instruction.source(0));
  registers.assign<To>(instruction.result(), lanes, [&](unsigned lane) {
    return static_cast<To>(static_cast<From>(from[lane]));
  });
}

/// Whether it is `mov` of one whole value, which may need no code.
bool is_simple_move(const Decoder& decoder) {
  const ptx::Instruction& instruction = decoder.instruction();
  if (instruction.opcode != "mov" || instruction.operands.size() != 2 ||
      instruction.modifiers.size() != 1)
    return false;
  return decoder.operand(0).kind == ptx::Operand::Kind::reg &&
         decoder.operand(1).elements.empty() && !decoder.has("pred") && !decoder.has("b128");
}

}  // namespace

void decode(Decoder& decoder) {
  const auto found = opcodes().find(decoder.instruction().opcode);
  if (found == opcodes().end()) decoder.unsupported();
  if (is_simple_move(decoder)) {
    emit_move(decoder, decoder.operand(0), decoder.source(1, decoder.take_type()));
  } else {
    found->second(decoder);
  }
  decoder.finish();
}

std::vector<std::string> simulated_opcodes() {
  std::vector<std::string> names;
  for (const auto& [name, decode_one] : opcodes()) names.emplace_back(name);
  return names;
}

void emit_move(Decoder& decoder, const ptx::Operand& result, Slot value) {
  if (decoder.compiler().fold(result, value)) return;
  const Slot to = decoder.result(result, value.wide ? ptx::Type::b64 : ptx::Type::b32);
  decoder
      .emit(
          value.wide ? resize<std::uint64_t, std::uint64_t> : resize<std::uint32_t, std::uint32_t>,
          {to}, {value})
      .spread = Spread::copy;
}

void add_wide(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const auto *a = registers.read<std::uint64_t>(instruction.source(0)),
             *b = registers.read<std::uint64_t>(instruction.source(1));
  registers.assign<std::uint64_t>(instruction.result(), lanes,
                                  [&](unsigned lane) { return a[lane] + b[lane]; });
}

void widen_unsigned(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  resize<std::uint64_t, std::uint32_t>(instruction, registers, lanes);
}

void widen_signed(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  resize<std::int64_t, std::int32_t>(instruction, registers, lanes);
}

void narrow_word(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  resize<std::uint32_t, std::uint64_t>(instruction, registers, lanes);
}

void do_nothing(const Instruction&, Registers&, LaneMask) {}

void stop_as_unsupported(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const Warp& warp = warp_of(registers);
  const Location& where = warp.program.sites[warp.site(instruction, first_lane(lanes))].location;
  throw Unsupported(warp.program.unsupported[instruction.target] +
                    (where.line != 0 ? " (" + to_string(where) + ")" : ""));
}

}  // namespace course::sim
