/// @file
/// Joins PTX modules: finds functions and variables by name, and gives variables their memory.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/module.hpp"
#include "sim/module.hpp"

namespace course::sim {

/// A function or a variable of one module.
struct Symbol {
  const ptx::Module* module = nullptr;
  ptx::Function* function = nullptr;
  const ptx::Variable* variable = nullptr;
};

class Linker {
 public:
  Linker(const std::vector<std::string>& texts, Memory& memory, ModuleOptions options);
  ~Linker();
  Linker(const Linker&) = delete;
  Linker& operator=(const Linker&) = delete;

  /// The definition that code in `from` means by a name. With no `from`, that of any module.
  [[nodiscard]] std::optional<Symbol> find(std::string_view name, const ptx::Module* from) const;

  /// The memory of a global or constant variable. Null for any other.
  [[nodiscard]] Allocation* allocation(const ptx::Variable& variable) const;

  /// The address of a function, or of a global or constant variable.
  Address address(const Symbol& symbol);

  /// The function that has been given this address, or null.
  [[nodiscard]] const ptx::Function* function_at(Address address) const;

  /// The functions that a pointer could point to.
  const std::vector<Symbol>& address_taken();

  /// Fuses multiplies and adds as ptxas would, once.
  void optimize(const Symbol& function);

 private:
  void define(const std::string& name, ptx::Linkage linkage, const Symbol& symbol);
  void allocate(const ptx::Variable& variable);
  void initialize(const ptx::Variable& variable, const ptx::Module& module);
  template <class Visit>
  void for_each_stored_variable(Visit visit);

  Memory& memory_;
  ModuleOptions options_;
  std::vector<ptx::Module> modules_;
  std::map<std::string, Symbol, std::less<>> exported_;
  std::multimap<std::string, Symbol, std::less<>> internal_;
  std::map<const ptx::Variable*, Allocation*> allocations_;
  std::map<const ptx::Function*, Address> function_addresses_;
  std::optional<std::vector<Symbol>> address_taken_;
  std::set<const ptx::Function*> optimized_;
};

/// What the source calls a variable or a kernel, given its symbol.
std::string source_name(std::string_view symbol);

}  // namespace course::sim
