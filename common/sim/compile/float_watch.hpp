/// @file
/// Decides which results of a function to test for a new NaN or infinity: see
/// checks/non_finite.hpp.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sim/compile/dataflow.hpp"
#include "sim/program/floats.hpp"

namespace course::sim {

/// What one PTX instruction does with floating-point values.
struct FloatUse {
  FloatFormat reads = FloatFormat::none, makes = FloatFormat::none;
  FloatOperation operation = FloatOperation::none;
  /// The values that the result is made from, if there is an operation.
  std::vector<ptx::Operand> operands;
};

/// nvcc pastes in the code of expf, logf and the like with no mark, and that code gives a NaN or an
/// infinity by choosing a constant, just as a deliberate mask does. So this class recognizes the
/// library's code by its constants and its polynomials.
class FloatWatch {
 public:
  FloatWatch(const ptx::Module& module, const ptx::Function& function, const Dataflow& dataflow);

  [[nodiscard]] FloatUse use_of(const ptx::Instruction& instruction) const;

 private:
  struct LibraryStep {
    FloatOperation function = FloatOperation::other_function;
    std::vector<ptx::Operand> arguments;  ///< Empty if they are not known.
  };

  /// The bits of an operand that is a floating-point literal, or a register that holds only one.
  [[nodiscard]] std::optional<std::uint64_t> literal(const ptx::Operand& operand) const;
  [[nodiscard]] std::optional<LibraryStep> function_opened_by(const ptx::Instruction& first) const;
  [[nodiscard]] bool gives_special_value(const ptx::Instruction& instruction) const;
  void find_inlined_steps(const ptx::Function& function);
  void find_own_steps(const ptx::Function& library_function);

  const Dataflow& dataflow_;
  /// The instructions at which a function of the math library may fail.
  std::map<const ptx::Instruction*, LibraryStep> library_steps_;
};

}  // namespace course::sim
