#include "sim/ops/opcodes.hpp"

#include "sim/compile/function_compiler.hpp"
#include "sim/machine/warp.hpp"
#include "sim/ops/arithmetic/opcodes.hpp"
#include "sim/ops/bulk/opcodes.hpp"
#include "sim/ops/matrix/descriptor_address.hpp"
#include "sim/ops/matrix/opcodes.hpp"
#include "sim/ops/matrix/register_claims.hpp"
#include "sim/ops/memory/opcodes.hpp"
#include "sim/ops/operand_rules.hpp"
#include "sim/ops/texture/opcodes.hpp"

namespace course::sim {
namespace {

const OpcodeTable& opcodes() {
  static const OpcodeTable table = [] {
    OpcodeTable all;
    for (const auto add :
         {add_arithmetic_opcodes, add_matrix_opcodes, add_load_opcodes, add_store_opcodes,
          add_address_opcodes, add_atomic_opcodes, add_async_copy_opcodes, add_mbarrier_opcodes,
          add_stack_opcodes, add_warp_opcodes, add_control_opcodes, add_fetch_opcodes,
          add_surface_opcodes, add_texture_query_opcodes, add_tensor_map_opcodes,
          add_warpgroup_opcodes}) {
      add(all);
    }
    return all;
  }();
  return table;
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

void decode(Decoder& decoder) {
  const auto found = opcodes().find(decoder.instruction().opcode);
  if (found == opcodes().end()) decoder.unsupported();
  emit_claim_checks(decoder);
  if (is_simple_move(decoder)) {
    emit_move(decoder, decoder.operand(0), decoder.source(1, decoder.take_type()));
  } else if (!try_decode_bulk(decoder)) {
    emit_operand_checks(decoder);
    found->second(decoder);
  }
  decoder.finish();
  emit_claim_updates(decoder);
  emit_descriptor_address(decoder);
}

void stop_as_unsupported(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const Warp& warp = warp_of(registers);
  const Location& where = warp.program.sites[warp.site(instruction, first_lane(lanes))].location;
  throw Unsupported(warp.program.unsupported[instruction.target] +
                    (where.line != 0 ? " (" + to_string(where) + ")" : ""));
}

}  // namespace

const InstructionSet& instruction_set() {
  static const InstructionSet set{decode, special_register, stop_as_unsupported};
  return set;
}

std::vector<std::string> simulated_opcodes() {
  std::vector<std::string> names;
  for (const auto& [name, decode_one] : opcodes()) names.emplace_back(name);
  return names;
}

}  // namespace course::sim
