#include "sim/ops/matrix/descriptor_address.hpp"

#include "sim/compile/function_compiler.hpp"
#include "sim/compile/operands.hpp"
#include "sim/machine/block.hpp"
#include "sim/ops/matrix/descriptor.hpp"

namespace course::sim {
namespace {

void drop_provenance(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  for_each_lane(lanes, [&](unsigned lane) {
    const Address address = warp.get(instruction.source(0), lane) * matrix::chunk_bytes;
    const Region* variable = address >> 32 == 0 ? warp.block.shared(address) : nullptr;
    if (variable != nullptr && address - variable->address < variable->bytes)
      warp.set(instruction.result(), lane, address % shared_address::bias / matrix::chunk_bytes);
  });
}

bool reaches_wgmma(const Dataflow& dataflow, const ptx::Instruction& shift) {
  constexpr std::size_t enough = 64;
  std::vector<const ptx::Instruction*> found = dataflow.users(shift);
  for (std::size_t next = 0; next < std::min(found.size(), enough); ++next) {
    const ptx::Instruction& user = *found[next];
    if (user.opcode == "wgmma") return true;
    if (!is_one_of(user.opcode, {"add", "and", "cvt", "mad", "mov", "or", "selp", "shfl"}))
      continue;
    const std::vector<const ptx::Instruction*> more = dataflow.users(user);
    found.insert(found.end(), more.begin(), more.end());
  }
  return false;
}

}  // namespace

void emit_descriptor_address(Decoder& decoder) {
  const ptx::Instruction& shift = decoder.instruction();
  if (!is_one_of(shift.opcode, {"shr", "bfe"}) || decoder.operand(2).kind != OperandKind::integer ||
      decoder.operand(2).bits != 4 || !reaches_wgmma(decoder.compiler().dataflow(), shift))
    return;
  const Slot chunks = decoder.compiler().reg(decoder.operand(0).index);
  decoder.emit(drop_provenance, {chunks}, {chunks});
}

}  // namespace course::sim
