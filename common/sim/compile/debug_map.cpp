// The part of FunctionCompiler that fills in a DebugMap.

#include "sim/program/debug_map.hpp"

#include "sim/compile/function_compiler.hpp"

namespace course::sim {
namespace {

/// Adds a variable that has one address for the whole launch, unless this kernel lacks it.
void add_fixed_variable(const ProgramBuilder& builder, const ptx::Variable& variable,
                        DebugMap::Variables& variables) {
  if (const Allocation* allocation = builder.linker().allocation(variable)) {
    variables[variable.name].address = allocation->address;
  } else if (builder.has_shared(variable)) {
    variables[variable.name].address = shared_window + builder.shared_address(variable);
  }
}

}  // namespace

void FunctionCompiler::note_origin(std::uint32_t index) {
  const std::vector<ptx::Instruction>& body = function().body;
  program().ptx.resize(program().code.size(), index < body.size() ? &body[index] : nullptr);
  if (program().debug_map) program().debug_map->origins.resize(program().code.size(), index);
}

void FunctionCompiler::add_to_debug_map(const std::vector<Slot>& placed) {
  using Base = DebugMap::Variable::Base;
  DebugMap& map = *program().debug_map;
  note_origin(0);
  map.functions.resize(program().routines.size());
  DebugMap::Function& mapped = map.functions[builder_.routine(function())];
  mapped.ptx = builder_.linker().text_of(module());

  mapped.registers.resize(function().registers.size());
  for (const auto& [key, slot] : registers_) {
    const Slot place = placed[slot.offset - virtual_offset];
    if (place.offset < virtual_offset && function().registers[key.first].type != ptx::Type::b128)
      mapped.registers[key.first] = place;
  }
  for (std::uint32_t index = 0; index < function().variables.size(); ++index) {
    const ptx::Variable& variable = function().variables[index];
    if (const auto offset =
            argument_offset({.kind = ptx::Operand::Kind::variable, .index = index})) {
      mapped.variables[variable.name] = {Base::arguments, *offset};
    } else if (const auto found = frame_.find(index); found != frame_.end()) {
      mapped.variables[variable.name] = {
          Base::frame, local_address::make(found->second.object, found->second.range.offset)};
    } else {
      add_fixed_variable(builder_, variable, mapped.variables);
    }
  }
  const auto [entry, added] = map.module_variables.try_emplace(mapped.ptx.get());
  if (!added) return;
  for (const ptx::Variable& declared : module().variables) {
    const auto symbol = builder_.linker().find(declared.name, &module());
    if (symbol && symbol->variable != nullptr)
      add_fixed_variable(builder_, *symbol->variable, entry->second);
  }
}

}  // namespace course::sim
