#include "sim/needs.hpp"

#include <algorithm>

#include "ptx/module.hpp"
#include "sim/program/addresses.hpp"
#include "sim/program/program.hpp"

namespace course::sim {
namespace {

void add_needs(const ptx::Function& function, KernelNeeds& needs) {
  KernelNeeds::Function& added = needs.functions.emplace_back(function.name);
  for (const ptx::Variable& variable : function.variables) {
    if (variable.space == ptx::Space::local)
      added.frame_alignment = std::max(added.frame_alignment, variable.alignment);
  }
  for (const ptx::Register& declared : function.registers)
    needs.virtual_registers += (ptx::size_of(declared.type) + 3) / 4;
  for (const ptx::Instruction& instruction : function.body) {
    needs.stack_varies |= instruction.opcode == "alloca";
    needs.moves_registers |= instruction.opcode == "setmaxnreg";
    if (instruction.opcode != "call") continue;
    for (const ptx::Operand& callee : instruction.operands) {
      needs.prints |= callee.name == "vprintf" || callee.name == "__assertfail";
      needs.uses_heap |= callee.name == "malloc" || callee.name == "free" ||
                         callee.name == "__cuda_syscall_aligned_malloc" ||
                         callee.name == "__cudaCDP2Malloc" || callee.name == "__cudaCDP2Free";
    }
  }
}

}  // namespace

KernelNeeds needs_of(const Kernel& kernel) {
  const Program& program = *kernel.program;
  KernelNeeds needs;
  needs.calls_runtime = program.calls_runtime;
  for (const Routine& routine : program.routines) {
    needs.stack_varies |= routine.recursive;
    add_needs(*routine.function, needs);
  }
  const ptx::Function& entry = *program.routines.back().function;
  if (const auto& block = entry.required_block)
    needs.required_block = Dim3{(*block)[0], (*block)[1], (*block)[2]};
  if (const auto& cluster = entry.required_cluster)
    needs.required_cluster = Dim3{(*cluster)[0], (*cluster)[1], (*cluster)[2]};
  needs.max_cluster_blocks = entry.max_cluster_blocks;
  needs.needs_clusters = entry.needs_clusters;
  needs.grid_counts_clusters = entry.grid_counts_clusters;
  needs.unknown_directive = entry.unknown_directive;
  const bool has_dynamic_part = !program.shared.empty() && program.shared.back().dynamic;
  needs.padded_shared_bytes = align_up(kernel.static_shared_bytes, has_dynamic_part ? 16 : 1);
  return needs;
}

}  // namespace course::sim
