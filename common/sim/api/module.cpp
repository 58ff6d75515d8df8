#include "sim/module.hpp"

#include <algorithm>

#include "sim/compile/linker.hpp"
#include "sim/compile/program_builder.hpp"
#include "sim/ops/opcodes.hpp"
#include "sim/replay/purity.hpp"

namespace course::sim {

LoadedModule::LoadedModule(const std::vector<std::string>& ptx, Memory& memory,
                           ModuleOptions options)
    : linker_(std::make_unique<Linker>(ptx, memory, std::move(options))) {}

LoadedModule::~LoadedModule() = default;

const Kernel* LoadedModule::kernel(std::string_view symbol) {
  if (const auto known = kernels_.find(symbol); known != kernels_.end()) return &known->second;
  const auto found = linker_->find(symbol, nullptr);
  if (!found || found->function == nullptr || !found->function->is_kernel) return nullptr;

  Kernel kernel{.symbol = std::string(symbol), .name = source_name(symbol)};
  for (const std::uint32_t index : found->function->parameters) {
    const ptx::Variable& parameter = found->function->variables[index];
    const std::size_t offset = align_up(kernel.parameter_bytes, parameter.alignment);
    kernel.parameters.push_back({offset, parameter.bytes});
    if (parameter.bytes > std::min<std::size_t>(parameter.alignment, 8))
      kernel.struct_parameters.push_back(kernel.parameters.back());
    kernel.parameter_bytes = offset + parameter.bytes;
  }
  for (const ptx::Variable& variable : found->function->variables) {
    if (variable.space == ptx::Space::local) kernel.local_bytes += variable.bytes;
  }
  kernel.max_threads = found->function->max_threads;
  kernel.virtual_architecture = found->module->architecture;
  kernel.program = ProgramBuilder(*linker_, kernel, instruction_set()).build(*found);
  kernel.static_shared_bytes = kernel.program->static_shared_bytes;
  kernel.is_pure = is_pure(*kernel.program);
  return &kernels_.emplace(symbol, std::move(kernel)).first->second;
}

const Kernel* LoadedModule::kernel_at(Address address) {
  const ptx::Function* function = linker_->function_at(address);
  return function != nullptr ? kernel(function->name) : nullptr;
}

Allocation* LoadedModule::variable(std::string_view symbol) const {
  const auto found = linker_->find(symbol, nullptr);
  return found && found->variable != nullptr ? linker_->allocation(*found->variable) : nullptr;
}

}  // namespace course::sim
