/// @file
/// What leads from a decoded Program back to its PTX, for a debugger. A program that has one keeps
/// each PTX register in a slot of its own, so a value stays there until its function returns.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/memory.hpp"
#include "sim/program/registers.hpp"

namespace course::sim {

struct DebugMap {
  /// Where a PTX variable is.
  struct Variable {
    enum class Base : std::uint8_t {
      none,      ///< `address` is a generic address.
      frame,     ///< The same, once local_address::frame_pointer is added.
      arguments  ///< `address` is an offset in Launch::arguments.
    };
    Base base = Base::none;
    Address address = 0;
  };
  using Variables = std::map<std::string, Variable, std::less<>>;

  struct Function {
    std::shared_ptr<const std::string> ptx;  ///< The text of its whole module.
    /// As in ptx::Function::registers. Empty for one that is never used, or has 128 bits.
    std::vector<std::optional<Slot>> registers;
    Variables variables;  ///< Its parameters, and those that its body declares.
  };

  std::vector<Function> functions;  ///< As in Program::routines.
  /// The variables outside functions, for the text of each module.
  std::map<const std::string*, Variables> module_variables;
  /// As in Program::code: the index in ptx::Function::body that each instruction came from.
  std::vector<std::uint32_t> origins;
};

}  // namespace course::sim
