#include "cudart/core/modules.hpp"

#include "binary/executable_ptx.hpp"
#include "binary/names.hpp"
#include "binary/nvidia_tools.hpp"
#include "cudart/core/failure.hpp"
#include "cudart/core/report.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace course::cudart {
namespace {

/// What most small kernels need. Only ptxas knows, and it does not run for PTX.
constexpr int estimated_registers = 32;

std::string cure_for_load(binary::LoadError error, const binary::Gpu& gpu) {
  if (error == binary::LoadError::jit_disabled)
    return "Unset CUDA_DISABLE_PTX_JIT, or add a cubin.";
  if (error == binary::LoadError::unsupported_ptx_version) {
    return "Update the driver, or add a cubin for this GPU.";
  }
  const std::string ptx = "embed PTX of an architecture no newer than this GPU.";
  return gpu.is_future()
             ? support::capitalized(ptx)
             : fmt::format("Build with -arch={}, or {}", gpu.architecture.sm_name(), ptx);
}

/// The chosen cubin; for PTX, one of the same virtual architecture as the best guess there is.
std::optional<binary::Cubin> describing_cubin(const binary::Fatbin& fatbin,
                                              const binary::Image& chosen) {
  if (chosen.kind == binary::ImageKind::cubin) return binary::parse_cubin(chosen.contents());
  for (const binary::Image& image : fatbin.images) {
    if (image.kind == binary::ImageKind::cubin && image.architecture == chosen.architecture) {
      return binary::parse_cubin(image.contents());
    }
  }
  return std::nullopt;
}

void require_valid_ptx(const binary::Image& image) {
  // ptxas may have dropped a target older than sm_75, but still compiles its PTX for a newer one.
  const std::string gpu = image.architecture.number < 75 ? "sm_75" : image.architecture.sm_name();
  if (const auto mistake = binary::mistake_in_ptx(image.contents(), gpu)) {
    fail(cudaErrorInvalidPtx, fmt::format("The driver's compiler rejects the PTX: {}.", *mistake),
         "Run ptxas on it to see every mistake.");
  }
}

}  // namespace

int LoadedKernel::max_threads_per_block(const binary::Gpu& gpu) const {
  int most = code->max_threads != 0 ? int(code->max_threads) : gpu.max_threads_per_block;
  if (registers_known && registers > 0) {
    // A warp gets registers in units of 256, from one of the SM's four parts.
    const int per_warp = (registers * gpu.warp_size + 255) / 256 * 256;
    most = std::min(most, gpu.registers_per_block / per_warp / 4 * 4 * gpu.warp_size);
  }
  return most;
}

std::size_t LoadedKernel::max_dynamic_shared_bytes(const binary::Gpu& gpu) const {
  if (function->max_dynamic_shared_bytes) return *function->max_dynamic_shared_bytes;
  return gpu.shared_bytes_per_block -
         std::min(gpu.shared_bytes_per_block, code->static_shared_bytes);
}

void Modules::remove(const Module& module) {
  std::erase_if(functions_, [&](const auto& entry) { return entry.second->module == &module; });
  std::erase_if(variables_, [&](const auto& entry) { return entry.second.module == &module; });
  // The Module itself stays, since graphs may still point to its functions.
}

Function& Modules::add_function(Module& module, std::string symbol, const void* host_function) {
  Function& function = module.functions.emplace_back(&module, std::move(symbol), host_function);
  functions_[&function] = &function;
  if (host_function != nullptr) functions_[host_function] = &function;
  return function;
}

void Modules::add_variable(const void* host_variable, Variable variable) {
  variables_[address_of(host_variable)] = std::move(variable);
}

sim::Allocation& Modules::managed_variable(Module& module, std::string_view symbol,
                                           std::size_t bytes) {
  sim::Allocation*& allocation = module.managed[std::string(symbol)];
  if (allocation == nullptr) {
    allocation = &buffers_.allocate_variable(bytes, binary::demangle(symbol));
  }
  return *allocation;
}

void Modules::load(Module& module) {
  if (module.loaded) return;
  const binary::Gpu& gpu = *settings_.gpu;
  if (!module.contents) module.contents = binary::read_module(module.wrapper);
  module.selection = binary::select_image(*module.contents, gpu.architecture, settings_.driver);
  const auto& [image, error, reason] = module.selection;
  const std::string who = fmt::format("{} ({})", gpu.name, gpu.architecture.sm_name());
  if (settings_.show_images) {
    Report::print(
        fmt::format("simulated {} loads {}: {}\n", who, image ? image->name() : "nothing", reason));
  }
  if (!image) {
    fail(static_cast<cudaError_t>(error),
         fmt::format("The {} has no code to run: {}.", who, reason), cure_for_load(error, gpu));
  }

  // nvcc has checked a program's own PTX, but what is loaded at run time may come from anywhere.
  if (module.wrapper == nullptr && image->kind == binary::ImageKind::ptx) require_valid_ptx(*image);

  std::vector<std::string> texts;
  sim::ModuleOptions options;
  options.fuse_multiply_add = !image->debug;
  for (auto& [text, ptxas_options] : binary::executable_ptx(*module.contents, *image)) {
    texts.push_back(std::move(text));
    if (support::contains(ptxas_options, "fmad false") ||
        support::contains(ptxas_options, "fmad=false")) {
      options.fuse_multiply_add = false;
    }
  }
  if (texts.empty()) {
    throw sim::Unsupported(fmt::format(
        "SASS, and the {} cubin has no PTX with it (nvcc -lineinfo keeps the PTX)", image->name()));
  }
  options.allocate_managed = [this, &module](std::string_view symbol, std::size_t bytes) {
    return &managed_variable(module, symbol, bytes);
  };
  module.cubin = describing_cubin(module.contents->fatbin, *image);
  module.loaded = std::make_shared<sim::Module>(texts, memory_, std::move(options));
}

Function& Modules::function(const void* name) {
  const auto found = functions_.find(name);
  if (found != functions_.end()) return *found->second;
  if (name == nullptr) fail_as_after_effect(cudaErrorInvalidDeviceFunction, "The kernel is null.");
  fail(cudaErrorInvalidResourceHandle, "The function is not a kernel.",
       "Pass the name of a __global__ function, compiled by nvcc.");
}

LoadedKernel Modules::kernel(const void* name) {
  Function& named = function(name);
  Module& module = *named.module;
  load(module);
  LoadedKernel kernel{&named, module.loaded->kernel(named.symbol), module.loaded,
                      estimated_registers};
  if (kernel.code == nullptr) {
    fail(cudaErrorSymbolNotFound,
         fmt::format("The {} image has no kernel {}.", module.selection.image->name(),
                     binary::demangle(named.symbol)),
         "A kernel must be defined and instantiated whatever the value of __CUDA_ARCH__.");
  }
  kernel.local_bytes = kernel.code->local_bytes;
  if (const auto* resources = module.cubin ? module.cubin->find(named.symbol) : nullptr) {
    kernel.registers = resources->registers;
    kernel.registers_known = !module.selection.needs_jit();
    kernel.local_bytes = resources->local_bytes;
    kernel.constant_bytes = resources->constant_bytes;
  }
  return kernel;
}

sim::Allocation& Modules::variable(const void* host_variable) {
  for (sim::Allocation* managed : buffers_.managed_variables()) {
    if (managed->address == address_of(host_variable)) return *managed;
  }
  const auto found = variables_.find(address_of(host_variable));
  if (found == variables_.end()) {
    fail(cudaErrorInvalidSymbol, "The symbol is not a __device__ or __constant__ variable.",
         "In a .cu file, pass the variable itself: no quotes, no & and no index. In a .cpp file, "
         "pass its address. The offset has its own argument.");
  }
  const Variable& variable = found->second;
  load(*variable.module);
  sim::Allocation* const allocation = variable.module->loaded->variable(variable.symbol);
  require(allocation != nullptr, "The device code has no such variable.", cudaErrorInvalidSymbol);
  return *allocation;
}

const Variable* Modules::shadowed_at(sim::Address address) const {
  const auto after = variables_.upper_bound(address);
  if (after == variables_.begin()) return nullptr;
  const auto& [start, variable] = *std::prev(after);
  return address - start < variable.bytes ? &variable : nullptr;
}

void Modules::unload_all() {
  for (Module& module : modules_) {
    module.loaded.reset();
    for (Function& function : module.functions) {
      function = {&module, function.symbol, function.host_function};
    }
  }
}

void Modules::forget_warm_kernels() {
  for (const auto& [name, function] : functions_) function->warm = false;
}

}  // namespace course::cudart
