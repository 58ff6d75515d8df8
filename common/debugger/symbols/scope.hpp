/// @file
/// What debug information says about functions and variables. A place in the code is the number of
/// a line in the module's PTX.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "debugger/symbols/type.hpp"
#include "model/location.hpp"

namespace course::debugger {

/// The instructions between two labels.
struct PtxRange {
  int begin = 0, end = 0;

  [[nodiscard]] bool contains(int ptx_line) const { return begin <= ptx_line && ptx_line < end; }
};

/// One step of a DWARF location expression.
struct LocationStep {
  enum class Kind : std::uint8_t {
    in_register,  ///< The value is in the PTX register `name`.
    register_plus,
    address_of,  ///< The PTX variable `name`
    number,
    plus,
    load,
    is_value,  ///< What has been computed is the value, and not its address.
  };
  Kind kind{};
  std::uint64_t number = 0;
  std::string name;
};

struct Variable {
  struct Home {
    PtxRange range;
    std::vector<LocationStep> steps;  ///< Empty if they are not understood
  };
  std::string name;
  const Type* type = nullptr;
  bool is_parameter = false;
  /// A variable that is assigned more than once moves from one register to another.
  std::vector<Home> homes;
};

struct Scope {
  enum class Kind : std::uint8_t { function, inlined, block };
  Kind kind = Kind::function;
  const Scope* parent = nullptr;
  PtxRange range;
  std::vector<Variable> variables;
  std::list<Scope> children;

  // These are for a function, inlined or not.
  std::string symbol;
  const Type* result = nullptr;
  model::Location declared_at, called_at;

  /// The function that it is part of.
  [[nodiscard]] const Scope& function() const {
    return kind == Kind::block ? parent->function() : *this;
  }
};

struct DebugInfo {
  std::list<Scope> functions;
  std::vector<Variable> globals;
  std::map<std::string, const Type*, std::less<>> types;
  std::map<std::string, const Type*, std::less<>> enumerators;  ///< With the type of each
};

/// Empty for PTX that was built without -G. `files` are those of its `.file` directives.
DebugInfo read_debug_info(std::string_view ptx, const std::vector<std::string>& files);

}  // namespace course::debugger
