#include "sim/compile/linker.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "binary/names.hpp"
#include "ptx/parser.hpp"
#include "sim/compile/fusion.hpp"
#include "sim/program/addresses.hpp"

namespace course::sim {

template <class Visit>
void Linker::for_each_stored_variable(Visit visit) {
  for (const ptx::Module& module : modules_) {
    const auto consider = [&](const ptx::Variable& variable, bool is_definition) {
      const bool stored =
          variable.space == ptx::Space::global || variable.space == ptx::Space::constant;
      if (stored && is_definition) visit(variable, module);
    };
    for (const ptx::Variable& variable : module.variables) {
      const auto symbol = find(variable.name, &module);
      consider(variable, symbol && symbol->variable == &variable);
    }
    for (const ptx::Function& function : module.functions) {
      for (const ptx::Variable& variable : function.variables) consider(variable, true);
    }
  }
}

Linker::Linker(const std::vector<std::string>& texts, Memory& memory, ModuleOptions options)
    : memory_(memory), options_(std::move(options)) {
  try {
    for (const std::string& text : texts) modules_.push_back(ptx::parse(text));
  } catch (const ptx::ParseError& error) {
    throw Unsupported(std::string("PTX that it cannot read (") + error.what() + ")");
  }
  for (ptx::Module& module : modules_) {
    for (ptx::Function& function : module.functions) {
      if (function.defined) define(function.name, function.linkage, {&module, &function, nullptr});
    }
    for (const ptx::Variable& variable : module.variables) {
      const bool dynamic_shared = variable.space == ptx::Space::shared && variable.bytes == 0;
      const ptx::Linkage linkage = dynamic_shared ? ptx::Linkage::internal : variable.linkage;
      if (linkage != ptx::Linkage::external)
        define(variable.name, linkage, {&module, nullptr, &variable});
    }
  }
  for_each_stored_variable(
      [&](const ptx::Variable& variable, const ptx::Module&) { allocate(variable); });
  for_each_stored_variable([&](const ptx::Variable& variable, const ptx::Module& module) {
    initialize(variable, module);
  });
}

Linker::~Linker() {
  for (const auto& [variable, allocation] : allocations_) {
    if (allocation->kind != MemoryKind::managed) memory_.free(*allocation);
  }
}

void Linker::define(const std::string& name, ptx::Linkage linkage, const Symbol& symbol) {
  if (linkage == ptx::Linkage::internal) {
    internal_.emplace(name, symbol);
  } else if (linkage == ptx::Linkage::weak) {
    exported_.try_emplace(name, symbol);
  } else {
    exported_[name] = symbol;
  }
}

std::optional<Symbol> Linker::find(std::string_view name, const ptx::Module* from) const {
  const auto [first, last] = internal_.equal_range(name);
  for (auto own = first; own != last; ++own) {
    if (own->second.module == from) return own->second;
  }
  if (const auto found = exported_.find(name); found != exported_.end()) return found->second;
  if (from == nullptr && first != last) return first->second;
  return std::nullopt;
}

void Linker::allocate(const ptx::Variable& variable) {
  const MemoryKind kind =
      variable.space == ptx::Space::constant ? MemoryKind::constant : MemoryKind::variable;
  Allocation* allocation = variable.managed && options_.allocate_managed
                               ? options_.allocate_managed(variable.name, variable.bytes)
                               : memory_.allocate(variable.bytes, kind);
  if (allocation == nullptr)
    throw Unsupported("a variable too large for this machine, " + variable.name);
  allocation->name = source_name(variable.name);
  allocations_[&variable] = allocation;
}

void Linker::initialize(const ptx::Variable& variable, const ptx::Module& module) {
  Allocation& target = *allocation(variable);
  fill(target, 0, std::byte{0}, variable.bytes);
  write(target, 0, variable.initializer.data(),
        std::min(variable.initializer.size(), variable.bytes));
  for (const ptx::Relocation& relocation : variable.relocations) {
    const auto symbol = find(relocation.symbol, &module);
    if (!symbol || !target.contains(target.address + relocation.offset, relocation.bytes)) continue;
    const Address value = (address(*symbol) + relocation.addend) >> relocation.shift;
    write(target, relocation.offset, &value, relocation.bytes);
  }
}

Allocation* Linker::allocation(const ptx::Variable& variable) const {
  const auto found = allocations_.find(&variable);
  return found == allocations_.end() ? nullptr : found->second;
}

Address Linker::address(const Symbol& symbol) {
  if (symbol.variable != nullptr) {
    const Allocation* found = allocation(*symbol.variable);
    return found != nullptr ? found->address : 0;
  }
  // Distinct across modules, so that a pointer from another one is not taken for one of ours.
  static std::atomic<Address> next = function_window;
  Address& given = function_addresses_[symbol.function];
  if (given == 0) given = next += 16;
  return given;
}

const ptx::Function* Linker::function_at(Address address) const {
  for (const auto& [function, given] : function_addresses_) {
    if (given == address) return function;
  }
  return nullptr;
}

const std::vector<Symbol>& Linker::address_taken() {
  if (address_taken_) return *address_taken_;
  address_taken_.emplace();
  std::set<const ptx::Function*> seen;
  const auto note = [&](std::string_view name, const ptx::Module& module) {
    const auto symbol = find(name, &module);
    if (symbol && symbol->function != nullptr && !symbol->function->is_kernel &&
        seen.insert(symbol->function).second) {
      address_taken_->push_back(*symbol);
    }
  };
  for_each_stored_variable([&](const ptx::Variable& variable, const ptx::Module& module) {
    for (const ptx::Relocation& relocation : variable.relocations) note(relocation.symbol, module);
  });
  for (const ptx::Module& module : modules_) {
    for (const ptx::Function& function : module.functions) {
      for (const ptx::Instruction& instruction : function.body) {
        if (instruction.opcode == "call") continue;
        for (const ptx::Operand& operand : instruction.operands) {
          if (operand.kind == ptx::Operand::Kind::symbol) note(operand.name, module);
        }
      }
    }
  }
  return *address_taken_;
}

void Linker::optimize(const Symbol& function) {
  if (options_.fuse_multiply_add && !function.module->debug &&
      optimized_.insert(function.function).second) {
    fuse_multiply_add(*function.function);
  }
}

std::string source_name(std::string_view symbol) {
  // nvcc prefixes the symbols of static variables under -rdc.
  const std::size_t mangled =
      symbol.starts_with("__nv_static_") ? symbol.rfind("__Z") : symbol.npos;
  if (mangled != symbol.npos) symbol.remove_prefix(mangled + 1);
  const std::string full = binary::demangle(symbol);
  // A variable inside a function: "kernel(int*)::tile".
  const std::size_t scope = full.rfind("::");
  if (scope != full.npos && full.find_first_of("()<>", scope) == full.npos)
    return full.substr(scope + 2);
  return binary::plain_name(symbol);
}

}  // namespace course::sim
