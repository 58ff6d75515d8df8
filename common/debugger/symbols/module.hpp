/// @file
/// One text of PTX, with all that leads from its instructions to the source.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "debugger/symbols/scope.hpp"
#include "ptx/module.hpp"

namespace course::debugger {

/// One PTX instruction.
struct Spot {
  const ptx::Function* function = nullptr;
  int ptx_line = 0;
  const std::string* file = nullptr;  ///< Never null, but empty if the code has no lines
  int line = 0;
  bool starts_line = false;  ///< A step ends here, if it began on another line.
  bool in_prologue = false;  ///< The function's parameters are not yet in their places.
  bool is_system = false;    ///< It is from one of the toolkit's headers.
  const Scope* scope = nullptr;
  unsigned inlined_depth = 0;

  [[nodiscard]] model::Location location() const { return {*file, line}; }
};

class Module {
 public:
  explicit Module(std::string text);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  [[nodiscard]] const ptx::Module& ptx() const { return ptx_; }
  [[nodiscard]] const DebugInfo& info() const { return info_; }
  /// For each function's symbol, one for each instruction of its body.
  [[nodiscard]] const std::map<std::string_view, std::vector<Spot>>& spots() const {
    return spots_;
  }
  /// The instruction as it is written, on one line.
  [[nodiscard]] std::string instruction_at(const Spot& spot) const;

 private:
  [[nodiscard]] std::vector<Spot> spots_of(const ptx::Function& function, const Scope* scope) const;

  std::string text_;
  std::vector<std::string_view> lines_;
  ptx::Module ptx_;
  std::vector<bool> system_files_;
  DebugInfo info_;
  std::map<std::string_view, std::vector<Spot>> spots_;
};

/// What the source calls a function or a variable: "Derived::scaled", "grid<100>", "table::big".
std::string qualified_name(std::string_view symbol);

/// Whether `wanted` names it, with or without its namespaces and template arguments.
bool is_named(std::string_view symbol, std::string_view wanted);

}  // namespace course::debugger
