#include "sim/compile/invariants.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "sim/compile/operands.hpp"
#include "sim/compile/register_allocator.hpp"

namespace course::sim {
namespace {

/// Each result that is kept takes room in the host's cache, for every warp.
constexpr std::uint32_t most_kept_bytes = 2048;

void keep_result(const Instruction&, Registers&, LaneMask) {}

}  // namespace

// Floating-point instructions are left out, since they also watch for NaNs.
bool may_be_invariant(const ptx::Instruction& instruction) {
  const auto names_float = [](const std::string& modifier) {
    const std::optional<ptx::Type> type = ptx::parse_type(modifier);
    return type && *type != ptx::Type::pred && !is_integer(*type);
  };
  return is_one_of(instruction.opcode,
                   {"add", "and", "cvt", "cvta", "mad", "max", "min", "mov", "mul", "neg", "not",
                    "or", "selp", "setp", "shl", "shr", "sub", "xor"}) &&
         !has_modifier(instruction, {"cc"}) &&
         std::ranges::none_of(instruction.modifiers, names_float);
}

std::vector<Slot> hoist_invariants(ProgramBuilder& builder, std::uint32_t entry,
                                   std::span<const std::uint32_t> candidates) {
  Program& program = builder.program();
  std::map<std::uint32_t, unsigned> writes;  // By the offset of the register.
  for (std::uint32_t index = entry; index < program.code.size(); ++index) {
    for (const Slot result : builder.operands(index).first(program.code[index].results))
      ++writes[result.offset];
  }
  std::set<std::uint32_t> invariant{fixed::thread_index(0).offset, fixed::thread_index(1).offset,
                                    fixed::thread_index(2).offset, fixed::warp_index.offset};
  const auto is_invariant = [&](Slot slot) {
    return slot.constant || invariant.contains(slot.offset);
  };

  std::vector<Slot> kept;
  std::uint32_t kept_bytes = 0;
  for (const std::uint32_t index : candidates) {
    Instruction& instruction = program.code[index];
    // One that has no source reads a register such as the clock.
    if (instruction.guarded || instruction.flow != Flow::next || instruction.results != 1 ||
        instruction.sources == 0 || instruction.taint_rule == TaintRule::custom)
      continue;
    const std::span<const Slot> operands = builder.operands(index);
    const Slot result = operands.front();
    if (result.offset < virtual_offset || writes[result.offset] != 1 ||
        !std::ranges::all_of(operands.subspan(1), is_invariant) ||
        kept_bytes + size_of(result) > most_kept_bytes)
      continue;
    invariant.insert(result.offset);
    kept.push_back(result);
    kept_bytes += size_of(result);
    program.invariants.push_back({index, std::exchange(instruction.run, keep_result)});
  }
  return kept;
}

}  // namespace course::sim
