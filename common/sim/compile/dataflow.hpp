/// @file
/// Where the values of a PTX function come from and go, as far as the checks need to know.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "ptx/module.hpp"
#include "sim/module.hpp"

namespace course::sim {

/// The first `[address]` among the operands, or null.
const ptx::Operand* address_operand(const ptx::Instruction& instruction);

class Dataflow {
 public:
  explicit Dataflow(const ptx::Function& function);

  /// The instruction that writes a register, if there is exactly one.
  [[nodiscard]] const ptx::Instruction* definition(std::uint32_t reg) const;
  /// The instructions that write a register, in the order of the text.
  [[nodiscard]] const std::vector<const ptx::Instruction*>& writers(std::uint32_t reg) const {
    return writers_[reg];
  }
  /// The instructions that read a register that this one writes.
  [[nodiscard]] std::vector<const ptx::Instruction*> users(
      const ptx::Instruction& instruction) const;
  /// Whether it is the first to write a register that its own statement has already read.
  [[nodiscard]] bool is_read_before_written(const ptx::Instruction& writer) const;
  [[nodiscard]] const std::vector<const ptx::Instruction*>& readers(std::uint32_t reg) const {
    return readers_[reg];
  }
  [[nodiscard]] bool result_is_used(const ptx::Instruction& instruction) const;

  /// Whether the compiler may have hoisted this load out of an `if`: it reads a fixed place in a
  /// variable, and a condition later decides whether the value counts.
  [[nodiscard]] bool may_be_speculative(const ptx::Instruction& load) const;
  /// Whether the value decides a branch, as that of a flag does.
  [[nodiscard]] bool decides_branch(const ptx::Instruction& load) const;
  /// Whether a load or store seems to move one piece of a struct, which could be padding.
  [[nodiscard]] bool moves_aggregate(const ptx::Instruction& access) const;

  /// Whether it is the `and` that clears a bit-field in a word that is then stored back.
  [[nodiscard]] bool clears_field(const ptx::Instruction& instruction) const;

 private:
  using Test = std::function<bool(const ptx::Instruction&)>;
  [[nodiscard]] bool reaches(const ptx::Instruction& from, const Test& test, int steps) const;
  /// The base and the offset of an `[address]`, with any literal that was added to the base.
  [[nodiscard]] std::pair<const ptx::Operand*, std::int64_t> base_of(
      const ptx::Operand& address) const;
  [[nodiscard]] bool is_fixed(const ptx::Operand& operand, int steps) const;
  /// Whether every thread that runs the load goes on to store its value, or to branch or index by
  /// it, with no condition on the way that could discard the value.
  [[nodiscard]] bool is_surely_used(const ptx::Instruction& load) const;

  const ptx::Function& function_;
  std::vector<std::vector<const ptx::Instruction*>> writers_, readers_;
};

/// Program::written_arguments and Program::read_only_arguments, as far as the kernel's own body
/// shows them.
struct ArgumentUses {
  std::uint64_t written = 0, read_only = 0;
};
ArgumentUses argument_uses(const ptx::Function& function, const Kernel& kernel);

/// Follows the addresses of variables through arithmetic. `bit_of` gives a variable's operand a bit
/// of its own, or 0. The result has, for each access, the bits of those that it may be derived
/// from.
std::map<const ptx::Instruction*, std::uint64_t> variables_accessed(
    const ptx::Function& function, const std::function<std::uint64_t(const ptx::Operand&)>& bit_of);

}  // namespace course::sim
