/// \file
/// A program's device code. As in CUDA, a library is a fatbin with its kernels and variables, and a
/// module is the one image of it that is loaded for this GPU, on first use.
#pragma once

#include "binary/compatibility.hpp"
#include "binary/cubin.hpp"
#include "device/code/ptxas.hpp"
#include "device/memory/buffers.hpp"
#include "sim/launch.hpp"
#include "sim/module.hpp"
#include "sim/needs.hpp"

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace course::device {

struct Library;

/// A kernel that the program can name.
struct Function {
  Library* library = nullptr;
  std::string symbol;
  const void* host_function = nullptr;          ///< Null if loaded at run time
  std::optional<int> max_dynamic_shared_bytes;  ///< From cudaFuncSetAttribute
  int carveout = -1;
  bool warm = false;  ///< It has been launched, so the clock has charged for loading it

  // These are worked out once, when they are first needed.
  std::optional<sim::KernelNeeds> needs;
  bool asked_ptxas = false;
  std::optional<CompiledKernel> compiled;
  std::vector<std::uint32_t> frames;  ///< See sim::StackLimit. Empty unless its stack varies.

  /// Its name as a CUfunction. As a CUkernel it is named by its address, and the driver tells the
  /// two apart.
  FunctionHandle handle() { return reinterpret_cast<FunctionHandle>(&symbol); }
};

/// A kernel of a loaded module.
struct LoadedKernel {
  Function* function = nullptr;
  const sim::Kernel* code = nullptr;
  std::shared_ptr<sim::LoadedModule> owner;
  int registers = 0;
  bool registers_known = false;  ///< Whether `registers` is exact, and not an estimate
  std::size_t local_bytes = 0;
  std::size_t constant_bytes = 0;

  [[nodiscard]] const sim::KernelNeeds& needs() const { return *function->needs; }
  /// What each thread's stack is held to, if the context's limit is `bytes`.
  [[nodiscard]] sim::StackLimit stack_limit(std::size_t bytes) const;
  /// The architecture of the SASS that runs: 86 for sm_86.
  [[nodiscard]] int binary_version(const binary::Gpu& gpu) const;
  [[nodiscard]] int max_threads_per_block(const binary::Gpu& gpu) const;
  [[nodiscard]] std::size_t max_dynamic_shared_bytes(const binary::Gpu& gpu) const;
  /// Sets the limit for later launches of the function. Throws Failure if the GPU has less.
  void set_max_dynamic_shared_bytes(const binary::Gpu& gpu, int bytes) const;
};

/// A `__device__`, `__constant__` or `__managed__` variable.
struct Variable {
  Library* library = nullptr;
  std::string symbol;
  std::size_t bytes = 0;
};

struct Library {
  const void* wrapper = nullptr;  ///< As nvcc's start-up code registers it, or null
  std::optional<binary::RegisteredFatbin> contents;
  std::list<Function> functions;
  std::map<std::string, sim::Allocation*, std::less<>> managed;

  LibraryHandle handle = nullptr;   ///< Null if it is part of the program
  ContextHandle context = nullptr;  ///< Set if the driver has loaded it as a module
  bool is_bare_ptx = false;         ///< It was given as PTX text, and not in a fatbin
  std::string jit_options;  ///< What the program asks of the driver's compiler, as for ptxas
  Ptxas ptxas;

  // These are set while the library is loaded.
  ContextHandle launched_in = nullptr;
  std::shared_ptr<sim::LoadedModule> module;
  binary::Selection selection;
  std::optional<binary::Cubin> cubin;

  /// The PTX of the selected image, with the options that the driver would compile it with.
  [[nodiscard]] std::vector<binary::PtxText> ptx() const;
  /// The architecture of the SASS that this GPU runs.
  [[nodiscard]] binary::Architecture architecture_on(const binary::Gpu& gpu) const;
};

class Libraries {
 public:
  Libraries(sim::Memory& memory, Buffers& buffers, const Settings& settings)
      : memory_(memory), buffers_(buffers), settings_(settings) {}

  /// Adds a fatbin that is part of the program, as nvcc's start-up code does.
  Library& add_embedded(const void* wrapper) { return libraries_.emplace_back(wrapper); }
  /// These add a fatbin, a cubin or PTX text at run time. They throw Failure if it is none.
  LibraryHandle add_from_memory(const void* start);
  LibraryHandle add_from_file(const char* path);
  void remove(LibraryHandle handle);
  /// Loads the library, if that has not been done.
  Library& operator[](LibraryHandle handle);
  Library& unloaded(LibraryHandle handle) { return *handles_[handle]; }

  /// The Function's own address and its handle() name it too.
  Function& add_function(Library& library, std::string symbol, const void* host_function = nullptr);
  void add_variable(const void* host_variable, Variable variable);
  /// The memory of a `__managed__` variable, which is allocated on first use.
  sim::Allocation& managed_variable(Library& library, std::string_view symbol, std::size_t bytes);

  /// Whether this names a kernel, or did until its library was removed.
  [[nodiscard]] bool knows(const void* name) const {
    return functions_.contains(name) || unloaded_.contains(name);
  }

  /// These throw Failure with the driver's error, or sim::Unsupported.
  void load(Library& library);
  Function& function(const void* name);
  LoadedKernel kernel(const void* name);
  /// The same, with the registers that the driver's compiler would give it. That may run ptxas.
  LoadedKernel kernel_with_registers(const void* name);
  /// The same, with as much as a launch in blocks of `threads` depends on.
  LoadedKernel kernel_to_launch(const void* name, std::uint64_t threads);
  sim::Allocation& variable(const void* host_variable);
  sim::Allocation& variable(Library& library, const char* symbol);
  /// As load(), but a failure is left for the library's first use to report.
  void load_if_possible(Library& library);

  /// The variable whose shadow in host code holds this address, or null.
  [[nodiscard]] const Variable* shadowed_at(sim::Address address) const;

  /// As after cudaDeviceReset: variables get their first values again.
  void unload_all();
  void forget_warm_kernels();

 private:
  LibraryHandle add_image(std::string bytes);
  void compile(Function& function) const;

  sim::Memory& memory_;
  Buffers& buffers_;
  const Settings& settings_;
  std::list<Library> libraries_;
  Handles<LibraryHandle, Library*> handles_{"library", Error::invalid_resource_handle};
  std::map<const void*, Function*> functions_, unloaded_;
  std::map<sim::Address, Variable> variables_;
};

}  // namespace course::device
