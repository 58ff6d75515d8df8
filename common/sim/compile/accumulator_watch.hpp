/// @file
/// Finds the registers of a kernel that a wgmma may hold while it is in flight, and the
/// instructions that must not touch them then.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "ptx/module.hpp"
#include "sim/compile/dataflow.hpp"

namespace course::sim {

/// It watches nothing under -G or outside a kernel's own body. There nvcc itself moves accumulators
/// to and from memory before their wait, and ptxas makes every wgmma synchronous.
class AccumulatorWatch {
 public:
  AccumulatorWatch(const ptx::Module& module, const ptx::Function& function,
                   const Dataflow& dataflow);

  /// How many numbers it has given to registers.
  [[nodiscard]] std::uint32_t count() const { return accumulators_.size() + factors_.size(); }
  /// The number of a register that is an accumulator, or gets a copy of one.
  [[nodiscard]] std::optional<std::uint32_t> accumulator(std::uint32_t reg) const;
  /// The number of a register that holds a part of A.
  [[nodiscard]] std::optional<std::uint32_t> factor(std::uint32_t reg) const;

  /// Whether it only moves bits between registers. nvcc does that around any `asm` statement, and
  /// may split and join pairs of halves there.
  static bool is_copy(const ptx::Instruction& instruction);
  /// Whether the source may have this computation after the wait that follows it in the PTX.
  /// Nothing tells nvcc that a wait changes registers, so it may move arithmetic across one.
  [[nodiscard]] bool may_be_hoisted(const ptx::Instruction& instruction) const;

 private:
  /// The line and the column of a position and of each call that it is inlined at, outermost first.
  [[nodiscard]] std::vector<std::pair<int, int>> path_to(int position) const;

  const ptx::Function& function_;
  std::vector<const ptx::Instruction*> wgmmas_;  ///< Fences, commits and waits too.
  std::map<std::uint32_t, std::uint32_t> accumulators_, factors_;
};

}  // namespace course::sim
