#include "sim/children/recursion.hpp"

#include <algorithm>
#include <utility>

#include "sim/compile/dataflow.hpp"
#include "sim/compile/operands.hpp"
#include "sim/program/program.hpp"

namespace course::sim {
namespace {

bool reads_changing_register(const ptx::Instruction& instruction) {
  return std::ranges::any_of(instruction.operands, [](const ptx::Operand& operand) {
    return operand.kind == OperandKind::special && !operand.name.ends_with("tid.x") &&
           !operand.name.ends_with("tid.y") && !operand.name.ends_with("tid.z") &&
           operand.name.find("ctaid") == std::string::npos;
  });
}

/// What an instruction's result depends on, apart from its registers. `last_call` is the latest
/// call before it in the text, whose result it may load.
Steering source_of(const ptx::Function& function, const ptx::Instruction& instruction,
                   const ptx::Instruction* last_call) {
  const ptx::Operand* address = address_operand(instruction);
  if (address == nullptr)
    return reads_changing_register(instruction) ? Steering::anything : Steering::nothing;
  const ptx::Operand& base = address->elements[0];
  if (!has_modifier(instruction, {"param"}) || base.kind != OperandKind::variable)
    return Steering::anything;
  if (std::ranges::count(function.parameters, base.index) != 0) return Steering::arguments;
  const bool is_buffer = last_call != nullptr &&
                         std::ranges::count(last_call->operands, "__cudaCDP2GetParameterBufferV2",
                                            &ptx::Operand::name) != 0;
  return is_buffer ? Steering::nothing : Steering::anything;
}

}  // namespace

Steering steering_of(const Kernel& kernel) {
  if (kernel.program->routines.size() != 1) return Steering::anything;
  const ptx::Function& function = *kernel.program->routines.back().function;
  const Dataflow dataflow(function);
  std::vector<Steering> sources(function.body.size());
  const ptx::Instruction* last_call = nullptr;
  for (const ptx::Instruction& instruction : function.body) {
    if (instruction.opcode == "call") last_call = &instruction;
    sources[&instruction - function.body.data()] = source_of(function, instruction, last_call);
  }

  // Follow the registers back from each decision to where their values come from.
  std::vector<std::uint32_t> unvisited;
  std::vector<bool> seen(function.registers.size());
  const auto follow = [&](const ptx::Operand& operand) {
    for_each_of(OperandKind::reg, operand, [&](std::uint32_t reg) {
      if (!seen[reg]) unvisited.push_back(reg);
      seen[reg] = true;
    });
  };
  for (const ptx::Instruction& instruction : function.body) {
    if (instruction.guard) follow(*instruction.guard);
    const bool passes_argument = instruction.opcode == "st" && has_modifier(instruction, {"param"});
    if (passes_argument || instruction.opcode == "brx")
      std::ranges::for_each(instruction.operands, follow);
  }
  Steering steering = Steering::nothing;
  while (!unvisited.empty()) {
    const std::uint32_t reg = unvisited.back();
    unvisited.pop_back();
    for (const ptx::Instruction* writer : dataflow.writers(reg)) {
      steering = std::max(steering, sources[writer - function.body.data()]);
      std::ranges::for_each(writer->operands, follow);
    }
  }
  return steering;
}

}  // namespace course::sim
