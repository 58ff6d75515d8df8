/// @file
/// Joins a decoded kernel with the debug information of its PTX.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "debugger/symbols/where.hpp"
#include "sim/program/debug_map.hpp"
#include "sim/program/program.hpp"

namespace course::debugger {

class KernelCode {
 public:
  /// A lane that comes to an instruction finds one of its variables in a new place from then on.
  struct Relocation {
    std::uint32_t variable = 0;  ///< See moving_variable()
    std::uint16_t home = 0;
  };

  /// One decoded instruction.
  struct Step {
    const Spot* spot = nullptr;
    std::uint32_t routine = 0;
    bool starts_instruction = false, starts_line = false;
    std::vector<Relocation> relocations;
  };

  struct Register {
    std::uint32_t index = 0;  ///< Into ptx::Function::registers
    int first_written = 0;    ///< The line of PTX
  };

  /// One of Program::routines.
  struct Routine {
    const Module* module = nullptr;
    std::map<std::string, Register, std::less<>> registers;
  };

  /// Reads each kernel and each module once, and keeps them as long as the process lasts.
  static const KernelCode& of(const sim::Program& program);

  /// Where a breakpoint there stops.
  [[nodiscard]] std::vector<std::uint32_t> find(const Where& where) const;
  /// Numbers the variables that have several homes.
  [[nodiscard]] std::optional<std::uint32_t> moving_variable(const Variable& variable) const;
  [[nodiscard]] std::size_t moving_variables() const { return moving_.size(); }

  std::vector<Step> steps;  ///< By pc
  std::vector<Routine> routines;
  std::vector<const Module*> modules;
  std::vector<model::Location> sites;  ///< As in Program::sites
  /// What the kernel does that cannot be undone, as in "writes to a surface". Usually empty.
  std::string irreversible;
  bool calls_free = false;

 private:
  explicit KernelCode(const sim::Program& program);

  void add_routine(const sim::Program& program, std::uint32_t index);
  void add_relocations(const Scope& scope, const std::vector<Spot>& spots);
  /// That of the spot, or of the next one in its function that has any code.
  [[nodiscard]] std::optional<std::uint32_t> pc_of(const Spot& spot) const;

  std::map<const Spot*, std::uint32_t> pcs_;
  std::map<const Variable*, std::uint32_t> moving_;
};

/// The names of the registers in an instruction's results, or else in its guard and its sources.
std::vector<std::string> registers_of(const ptx::Function& function,
                                      const ptx::Instruction& instruction, bool results);

}  // namespace course::debugger
