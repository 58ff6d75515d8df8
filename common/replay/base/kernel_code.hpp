/// @file
/// What is known of a kernel before it runs: its PTX instructions and its parameters.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "replay/base/numbers.hpp"
#include "sim/module.hpp"
#include "sim/program/program.hpp"

namespace course::replay {

/// The PTX instruction that a decoded one came from.
struct Opcode {
  std::string name;
  std::vector<std::string> modifiers;
  ptx::Type result = ptx::Type::b32, source = ptx::Type::b32;
  /// With -G, the function of the math library that it is part of: "logf".
  std::string library_function;
  bool is_swapped = false;  ///< The decoded instruction has its two sources the other way round.

  [[nodiscard]] bool is(std::initializer_list<std::string_view> names) const {
    return std::ranges::count(names, name) > 0;
  }
  [[nodiscard]] bool has(std::string_view modifier) const {
    return std::ranges::count(modifiers, modifier) > 0;
  }
};

struct ParameterName {
  std::string name;  ///< "argument2" if the source does not tell
  std::optional<ElementType> pointee;
  bool is_const = false;
};

/// It outlives the kernel's module.
struct KernelCode {
  /// The kernel must have been decoded with a debug map.
  static const KernelCode& of(const sim::Kernel& kernel);

  [[nodiscard]] const Opcode& opcode(const sim::Instruction& instruction) const {
    return opcodes[&instruction - kernel.program->code.data()];
  }
  [[nodiscard]] const model::Location& location(std::uint32_t site) const {
    return kernel.program->sites[site].location;
  }

  sim::Kernel kernel;
  model::Location defined_at;
  std::vector<Opcode> opcodes;  ///< As in Program::code
  std::vector<ParameterName> parameters;
};

}  // namespace course::replay
