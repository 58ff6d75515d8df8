/// @file
/// Builds a kernel's Program: holds what its functions share, and compiles each of them.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "sim/compile/instruction_set.hpp"
#include "sim/compile/linker.hpp"
#include "sim/program/addresses.hpp"
#include "sim/program/program.hpp"

namespace course::sim {

/// A slot at offset 0 with the shape that holds a value of this type.
Slot slot_for(ptx::Type type);

/// Shared memory that the driver sets aside from sm_80 on. It does not count against a kernel.
const ptx::Variable& reserved_shared();

class ProgramBuilder {
 public:
  ProgramBuilder(Linker& linker, const Kernel& kernel, const InstructionSet& instructions)
      : linker_(linker), kernel_(kernel), instruction_set_(instructions) {}

  std::shared_ptr<const Program> build(const Symbol& entry);

  [[nodiscard]] Linker& linker() const { return linker_; }
  [[nodiscard]] const Kernel& kernel() const { return kernel_; }
  [[nodiscard]] const InstructionSet& instruction_set() const { return instruction_set_; }
  /// The kernel, and all the functions that it can call.
  [[nodiscard]] const std::vector<Symbol>& functions() const { return functions_; }
  [[nodiscard]] Program& program() { return *program_; }

  /// Appends an instruction. Its `operands` are set once the program is complete.
  Instruction& append(const std::vector<Slot>& results, const std::vector<Slot>& sources);
  /// The operands of an instruction that has been appended.
  [[nodiscard]] std::span<Slot> operands(std::size_t instruction);

  Slot constant(std::uint64_t bits, Slot shape);
  /// A constant that holds a shared address, with the rank of the block that reads it.
  Slot shared_address_constant(std::uint64_t address, Slot shape);
  Slot lane_constant(const Lanes<std::uint32_t>& values);
  Slot launch_constant(LaunchConstant wanted);

  std::uint32_t add_site(Site found);
  [[nodiscard]] std::uint32_t routine(const ptx::Function& function) const {
    return routines_.at(&function);
  }
  [[nodiscard]] bool has_shared(const ptx::Variable& variable) const {
    return std::ranges::count(shared_, &variable) > 0;
  }
  /// The address in the shared state space.
  [[nodiscard]] std::uint32_t shared_address(const ptx::Variable& variable) const;
  /// Its index in Program::extern_shared_names, if it is one of those.
  [[nodiscard]] std::optional<std::size_t> extern_shared_index(const ptx::Variable* variable) const;

 private:
  void discover(const Symbol& function);
  void note_shared(const ptx::Operand& operand, const Symbol& function);
  void place_shared();
  [[nodiscard]] bool is_recursive(const ptx::Function* function) const;
  Slot add_constant(Slot shape);
  Slot add_constant(Slot shape, std::uint64_t bits);

  Linker& linker_;
  const Kernel& kernel_;
  const InstructionSet& instruction_set_;
  std::shared_ptr<Program> program_ = std::make_shared<Program>();
  std::vector<std::size_t> first_operands_;

  std::vector<Symbol> functions_;  ///< Callees before their callers.
  std::map<const ptx::Function*, std::uint32_t> routines_;
  std::map<const ptx::Function*, std::vector<const ptx::Function*>> callees_;
  std::vector<const ptx::Variable*> shared_;

  std::map<std::tuple<std::uint64_t, bool, bool>, Slot> constants_;
  std::map<std::pair<std::uint64_t, bool>, Slot> shared_addresses_;
  std::map<std::tuple<Location, bool, bool, std::vector<Location>>, std::uint32_t> sites_;
};

}  // namespace course::sim
