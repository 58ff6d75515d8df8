#include "sim/compile/accumulator_watch.hpp"

#include <algorithm>

#include "sim/compile/operands.hpp"

namespace course::sim {
namespace {

std::optional<std::uint32_t> number_in(const std::map<std::uint32_t, std::uint32_t>& numbers,
                                       std::uint32_t reg) {
  const auto found = numbers.find(reg);
  return found == numbers.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

AccumulatorWatch::AccumulatorWatch(const ptx::Module& module, const ptx::Function& function,
                                   const Dataflow& dataflow)
    : function_(function) {
  if (module.debug || !function.is_kernel) return;
  std::vector<std::uint32_t> found;
  for (const ptx::Instruction& instruction : function.body) {
    if (instruction.opcode != "wgmma") continue;
    wgmmas_.push_back(&instruction);
    if (instruction.operands.size() < 2) continue;
    for_each_of(OperandKind::reg, instruction.operands[0],
                [&](std::uint32_t reg) { found.push_back(reg); });
    for (const ptx::Operand& part : instruction.operands[1].elements) {
      if (part.kind == OperandKind::reg) factors_.try_emplace(part.index, count());
    }
  }
  while (!found.empty()) {
    const std::uint32_t reg = found.back();
    found.pop_back();
    if (!accumulators_.try_emplace(reg, count()).second) continue;
    for (const ptx::Instruction* reader : dataflow.readers(reg)) {
      if (!is_copy(*reader)) continue;
      for_each_of(OperandKind::reg, reader->operands[0],
                  [&](std::uint32_t copy) { found.push_back(copy); });
    }
  }
}

std::optional<std::uint32_t> AccumulatorWatch::accumulator(std::uint32_t reg) const {
  return number_in(accumulators_, reg);
}

std::optional<std::uint32_t> AccumulatorWatch::factor(std::uint32_t reg) const {
  return number_in(factors_, reg);
}

bool AccumulatorWatch::is_copy(const ptx::Instruction& instruction) {
  if (instruction.operands.size() < 2) return false;
  if (instruction.opcode == "cvt")
    return instruction.modifiers.size() == 2 && has_modifier(instruction, {"u16"});
  return is_one_of(instruction.opcode, {"mov", "prmt", "and", "or", "shl", "shr", "bfi"});
}

std::vector<std::pair<int, int>> AccumulatorWatch::path_to(int position) const {
  std::vector<std::pair<int, int>> path;
  while (position >= 0) {
    const ptx::SourcePosition& here = function_.positions[position];
    path.emplace_back(here.line, here.column);
    position = here.inlined_at < position ? here.inlined_at : -1;
  }
  std::ranges::reverse(path);
  return path;
}

bool AccumulatorWatch::may_be_hoisted(const ptx::Instruction& instruction) const {
  if (address_operand(instruction) != nullptr) return false;
  const auto next = std::find_if(
      std::ranges::upper_bound(wgmmas_, &instruction), wgmmas_.end(),
      [](const ptx::Instruction* wgmma) { return !has_modifier(*wgmma, {"commit_group"}); });
  if (next == wgmmas_.end() || !has_modifier(**next, {"wait_group"})) return false;
  const auto path = path_to(instruction.position);
  return path.empty() || path.front().first == 0 || path >= path_to((*next)->position);
}

}  // namespace course::sim
