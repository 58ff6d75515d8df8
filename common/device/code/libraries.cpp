#include "device/code/libraries.hpp"

#include "binary/executable_ptx.hpp"
#include "binary/names.hpp"
#include "binary/nvidia_tools.hpp"
#include "device/base/failure.hpp"
#include "device/base/report.hpp"
#include "device/base/tool.hpp"
#include "device/code/images.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace course::device {
namespace {

/// What most small kernels need. Only ptxas knows, and it runs only where the number matters.
constexpr int estimated_registers = 32;

std::string cure_for_load(binary::LoadError error, const binary::Fatbin& fatbin,
                          const binary::Gpu& gpu) {
  if (error == binary::LoadError::jit_disabled)
    return "Unset CUDA_DISABLE_PTX_JIT, or add a cubin.";
  if (error == binary::LoadError::unsupported_ptx_version) {
    return "Update the driver, or add a cubin for this GPU.";
  }
  constexpr binary::Architecture sm_90a{90, binary::Variant::specific};
  std::string ptx = "embed PTX of an architecture no newer than this GPU.";
  if (std::ranges::count(fatbin.images, sm_90a, &binary::Image::architecture) > 0)
    ptx += " Or simulate an H100, which runs sm_90a, with --device sim:sm_90.";
  return gpu.is_future()
             ? support::capitalized(ptx)
             : fmt::format("Build with -arch={}, or {}", gpu.architecture.sm_name(), ptx);
}

/// The cubin that says how many registers each kernel uses. If PTX was chosen, a cubin of the same
/// architecture is the best guess there is.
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
    fail(Error::invalid_ptx, fmt::format("The driver's compiler rejects the PTX: {}.", *mistake),
         "Run ptxas on it to see every mistake.");
  }
}

/// The most registers that each thread of a block can have.
int registers_allowed(const binary::Gpu& gpu, std::uint64_t threads) {
  // A warp gets registers in units of 256, from one of the SM's four parts.
  const std::uint64_t warps_in_part = std::max<std::uint64_t>(1, (threads + 127) / 128);
  return static_cast<int>(gpu.registers_per_block / 4 / warps_in_part / 256 * 256 / gpu.warp_size);
}

/// Whether the driver's compiler could give the kernel too many registers for such a block.
bool may_lack_registers(const LoadedKernel& kernel, const binary::Gpu& gpu, std::uint64_t threads) {
  constexpr int most_registers = 255;
  const int allowed = registers_allowed(gpu, threads);
  // ptxas keeps within __launch_bounds__.
  if (kernel.registers_known || allowed >= most_registers || kernel.code->max_threads != 0)
    return false;
  // The same kernel takes other numbers on other GPUs, and more than its PTX has where ptxas
  // unrolls a loop. Twice as many is a wide margin for both.
  const bool has_cubin = kernel.function->library->cubin.has_value();
  return 2 * (has_cubin ? kernel.registers : kernel.needs().virtual_registers) >
         std::size_t(allowed);
}

std::vector<std::uint32_t> frames_of(const sim::KernelNeeds& needs,
                                     const CompiledKernel& compiled) {
  // A stack is aligned to 8 bytes. ptxas counts the padding that a frame with a larger alignment
  // may need, which a chain of such frames does not use.
  constexpr std::size_t stack_alignment = 8;
  std::vector<std::uint32_t> frames;
  for (const auto& [symbol, alignment] : needs.functions) {
    const auto found = compiled.frames.find(symbol);
    const std::size_t bytes = found != compiled.frames.end() ? found->second : 0;
    const bool is_kernel = frames.size() + 1 == needs.functions.size();
    const std::size_t padding =
        is_kernel ? 0 : std::max(alignment, stack_alignment) - stack_alignment;
    frames.push_back(bytes - std::min(bytes, padding));
  }
  return frames;
}

}  // namespace

sim::StackLimit LoadedKernel::stack_limit(std::size_t bytes) const {
  return {std::max(bytes, local_bytes), function->frames,
          function->library->selection.image->debug};
}

int LoadedKernel::binary_version(const binary::Gpu& gpu) const {
  const binary::Selection& selection = function->library->selection;
  return selection.needs_jit() ? gpu.architecture.number : selection.image->architecture.number;
}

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
         std::min(gpu.shared_bytes_per_block, needs().padded_shared_bytes);
}

void LoadedKernel::set_max_dynamic_shared_bytes(const binary::Gpu& gpu, int bytes) const {
  const std::size_t most = gpu.shared_bytes_per_block_optin - needs().padded_shared_bytes;
  if (bytes < 0 || std::size_t(bytes) > most) {
    fail(Error::invalid_value,
         fmt::format("It asks for {} bytes, and this GPU allows the kernel {}.", bytes, most),
         "Read the limit from cudaDevAttrMaxSharedMemoryPerBlockOptin.");
  }
  function->max_dynamic_shared_bytes = bytes;
}

std::vector<binary::PtxText> Library::ptx() const {
  binary::Image image = *selection.image;
  image.ptxas_options += jit_options;
  return binary::executable_ptx(*contents, image);
}

binary::Architecture Library::architecture_on(const binary::Gpu& gpu) const {
  // Code for one architecture alone, such as sm_90a, must be compiled under that name.
  const binary::Architecture& own = selection.image->architecture;
  return !selection.needs_jit() || own.number == gpu.architecture.number ? own : gpu.architecture;
}

LibraryHandle Libraries::add_image(std::string bytes) {
  std::vector<binary::RegisteredFatbin> contents;
  std::set<std::string> symbols;
  const binary::Binary file = parse_image(std::move(bytes));
  using enum binary::FileKind;
  try {
    contents = binary::modules_of(file);
    require(contents.size() == 1 && (file.kind == fatbin || file.kind == cubin || file.kind == ptx),
            "It is not one fatbin, cubin or PTX text.", Error::invalid_kernel_image);
    for (const binary::Image& image : contents[0].fatbin.images) {
      for (std::string& symbol : image.kernels()) symbols.insert(std::move(symbol));
    }
  } catch (const binary::Error& error) {
    fail(file.kind == ptx ? Error::invalid_ptx : Error::invalid_kernel_image,
         support::capitalized(error.what()) + ".");
  }
  Library& library = libraries_.emplace_back();
  library.contents = std::move(contents[0]);
  for (const std::string& symbol : symbols) add_function(library, symbol);
  library.is_bare_ptx = file.kind == ptx;
  return library.handle = handles_.add(std::make_shared<Library*>(&library));
}

LibraryHandle Libraries::add_from_memory(const void* start) {
  return add_image(image_in_memory(start));
}

LibraryHandle Libraries::add_from_file(const char* path) { return add_image(image_in_file(path)); }

Library& Libraries::operator[](LibraryHandle handle) {
  Library& library = *handles_[handle];
  load(library);
  return library;
}

void Libraries::remove(LibraryHandle handle) {
  // The Library itself stays, since graphs may still point to its functions.
  Library& library = *handles_[handle];
  for (Function& function : library.functions) {
    unloaded_.insert(functions_.extract(&function));
    unloaded_.insert(functions_.extract(function.handle()));
  }
  std::erase_if(variables_, [&](const auto& entry) { return entry.second.library == &library; });
  handles_.remove(handle);
}

Function& Libraries::add_function(Library& library, std::string symbol, const void* host_function) {
  Function& function = library.functions.emplace_back(&library, std::move(symbol), host_function);
  functions_[&function] = functions_[function.handle()] = &function;
  if (host_function != nullptr) functions_[host_function] = &function;
  return function;
}

void Libraries::add_variable(const void* host_variable, Variable variable) {
  variables_[address_of(host_variable)] = std::move(variable);
}

sim::Allocation& Libraries::managed_variable(Library& library, std::string_view symbol,
                                             std::size_t bytes) {
  sim::Allocation*& allocation = library.managed[std::string(symbol)];
  if (allocation == nullptr) {
    allocation = &buffers_.allocate_variable(bytes, binary::demangle(symbol));
  }
  return *allocation;
}

void Libraries::load(Library& library) {
  if (library.module) return;
  const binary::Gpu& gpu = *settings_.gpu;
  if (!library.contents) library.contents = binary::read_module(library.wrapper);
  library.selection = binary::select_image(*library.contents, gpu.architecture, settings_.driver);
  const auto& [image, error, reason] = library.selection;
  const std::string who = fmt::format("{} ({})", gpu.name, gpu.architecture.sm_name());
  if (settings_.show_images) {
    Report::print(
        fmt::format("simulated {} loads {}: {}\n", who, image ? image->name() : "nothing", reason));
  }
  if (!image) {
    fail(static_cast<Error>(error), fmt::format("The {} has no code to run: {}.", who, reason),
         cure_for_load(error, library.contents->fatbin, gpu));
  }

  // nvcc has checked a program's own PTX, but what is loaded at run time may come from anywhere.
  if (library.wrapper == nullptr && image->kind == binary::ImageKind::ptx)
    require_valid_ptx(*image);

  std::vector<std::string> texts;
  sim::ModuleOptions options;
  options.fuse_multiply_add = !image->debug;
  options.with_debug_map = settings_.tool != nullptr && settings_.tool->needs_debug_map();
  for (auto& [text, ptxas_options] : binary::executable_ptx(*library.contents, *image)) {
    texts.push_back(std::move(text));
    if (!allows_fusing(ptxas_options)) options.fuse_multiply_add = false;
  }
  if (texts.empty()) {
    throw sim::Unsupported(fmt::format(
        "SASS, and the {} cubin has no PTX with it (nvcc -lineinfo keeps the PTX)", image->name()));
  }
  options.allocate_managed = [this, &library](std::string_view symbol, std::size_t bytes) {
    return &managed_variable(library, symbol, bytes);
  };
  library.cubin = describing_cubin(library.contents->fatbin, *image);
  library.module = std::make_shared<sim::LoadedModule>(texts, memory_, std::move(options));
}

void Libraries::load_if_possible(Library& library) {
  try {
    load(library);
  } catch (const Failure&) {
    return;
  }
}

Function& Libraries::function(const void* name) {
  const auto found = functions_.find(name);
  if (found != functions_.end()) return *found->second;
  if (name == nullptr) fail_as_after_effect(Error::invalid_device_function, "The kernel is null.");
  if (const auto gone = unloaded_.find(name); gone != unloaded_.end()) {
    fail(Error::invalid_resource_handle,
         fmt::format("The code of the kernel {} has been unloaded, or its context destroyed.",
                     binary::plain_name(gone->second->symbol)),
         "Keep a module or a library until the last use of its kernels.");
  }
  fail(Error::invalid_resource_handle, "The function is not a kernel.",
       "Pass the name of a __global__ function, compiled by nvcc.");
}

LoadedKernel Libraries::kernel(const void* name) {
  Function& named = function(name);
  Library& library = *named.library;
  load(library);
  LoadedKernel kernel{&named, library.module->kernel(named.symbol), library.module,
                      estimated_registers};
  if (kernel.code == nullptr) {
    fail(Error::symbol_not_found,
         fmt::format("The {} image has no kernel {}.", library.selection.image->name(),
                     binary::demangle(named.symbol)),
         "A kernel must be defined and instantiated whatever the value of __CUDA_ARCH__.");
  }
  kernel.local_bytes = kernel.code->local_bytes;
  if (!named.needs) named.needs = sim::needs_of(*kernel.code);
  if (const auto* resources = library.cubin ? library.cubin->find(named.symbol) : nullptr) {
    kernel.registers = resources->registers;
    kernel.registers_known = !library.selection.needs_jit();
    kernel.moves_registers = kernel.registers_known && resources->moves_registers;
    kernel.local_bytes = resources->local_bytes;
    kernel.constant_bytes = resources->constant_bytes;
  }
  if (named.compiled && named.compiled->registers != 0 && !kernel.registers_known) {
    kernel.registers = named.compiled->registers;
    kernel.registers_known = true;
    kernel.moves_registers = named.needs->moves_registers && !named.compiled->ignores_setmaxnreg;
    kernel.local_bytes = named.compiled->stack_bytes;
  }
  return kernel;
}

void Libraries::compile(Function& function) const {
  if (std::exchange(function.asked_ptxas, true)) return;
  Library& library = *function.library;
  function.compiled = library.ptxas.compile(library.ptx(), function.symbol,
                                            library.architecture_on(*settings_.gpu));
  if (function.compiled && function.needs->stack_varies)
    function.frames = frames_of(*function.needs, *function.compiled);
}

LoadedKernel Libraries::kernel_with_registers(const void* name) {
  LoadedKernel loaded = kernel(name);
  // CUB asks about an empty kernel, only to learn which PTX is in use.
  if (loaded.registers_known || loaded.needs().virtual_registers == 0) return loaded;
  compile(*loaded.function);
  return kernel(name);
}

LoadedKernel Libraries::kernel_to_launch(const void* name, std::uint64_t threads) {
  LoadedKernel loaded = kernel(name);
  if (loaded.needs().moves_registers) loaded = kernel_with_registers(name);
  if (loaded.function->asked_ptxas ||
      (!loaded.needs().stack_varies && !may_lack_registers(loaded, *settings_.gpu, threads)))
    return loaded;
  compile(*loaded.function);
  return kernel(name);
}

sim::Allocation& Libraries::variable(const void* host_variable) {
  for (sim::Allocation* managed : buffers_.managed_variables()) {
    if (managed->address == address_of(host_variable)) return *managed;
  }
  const auto found = variables_.find(address_of(host_variable));
  if (found == variables_.end()) {
    fail(Error::invalid_symbol, "The symbol is not a __device__ or __constant__ variable.",
         "In a .cu file, pass the variable itself: no quotes, no & and no index. In a .cpp file, "
         "pass its address. The offset has its own argument.");
  }
  const Variable& variable = found->second;
  load(*variable.library);
  sim::Allocation* const allocation = variable.library->module->variable(variable.symbol);
  require(allocation != nullptr, "The device code has no such variable.", Error::invalid_symbol);
  return *allocation;
}

sim::Allocation& Libraries::variable(Library& library, const char* symbol) {
  if (sim::Allocation* const allocation = library.module->variable(&pointee(symbol)))
    return *allocation;
  require(std::ranges::count(library.functions, symbol, &Function::symbol) == 0,
          "That is the name of a kernel.");
  fail(Error::symbol_not_found, fmt::format("There is no variable {}.", symbol),
       "A variable in a namespace goes by its mangled name.");
}

const Variable* Libraries::shadowed_at(sim::Address address) const {
  const auto after = variables_.upper_bound(address);
  if (after == variables_.begin()) return nullptr;
  const auto& [start, variable] = *std::prev(after);
  return address - start < variable.bytes ? &variable : nullptr;
}

void Libraries::unload_all() {
  for (Library& library : libraries_) {
    library.module.reset();
    library.launched_in = nullptr;
    for (Function& function : library.functions) {
      function = {&library, function.symbol, function.host_function};
    }
  }
}

void Libraries::forget_warm_kernels() {
  for (const auto& [name, function] : functions_) function->warm = false;
}

}  // namespace course::device
