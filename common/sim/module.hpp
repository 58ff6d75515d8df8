/// @file
/// Device code loaded from PTX: its kernels and its variables.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/memory.hpp"

namespace course::sim {

class Linker;
struct Program;

struct Parameter {
  std::size_t offset = 0, bytes = 0;
};

/// A `__global__` function, ready to launch.
struct Kernel {
  std::string symbol;  ///< As in the PTX.
  std::string name;    ///< As in the source, without its parameter list.
  std::vector<Parameter> parameters;
  std::vector<Parameter> struct_parameters;  ///< Those of them that have several members.
  std::size_t parameter_bytes = 0;
  std::size_t static_shared_bytes = 0;
  std::size_t local_bytes = 0;    ///< Of its own frame, before ptxas adds spills.
  std::uint32_t max_threads = 0;  ///< From `__launch_bounds__`, or 0.
  int virtual_architecture = 0;   ///< 75 for compute_75.
  /// What it does depends only on its launch and on the memory that it accesses.
  bool is_pure = false;
  std::shared_ptr<const Program> program;
};

struct ModuleOptions {
  /// Whether ptxas was allowed to fuse a multiply with an add (no `--fmad false`, no -G).
  bool fuse_multiply_add = true;
  /// Provides the memory of a `__managed__` variable, given its symbol and size. The module fills
  /// it.
  std::function<Allocation*(std::string_view, std::size_t)> allocate_managed;
  bool with_debug_map = false;  ///< See sim/program/debug_map.hpp.
};

/// Its functions throw Unsupported for PTX that cannot be read or linked.
class LoadedModule {
 public:
  /// Links the texts (one, or one per object with -rdc) and allocates their variables.
  LoadedModule(const std::vector<std::string>& ptx, Memory& memory, ModuleOptions options = {});
  ~LoadedModule();  ///< Frees the variables, but not the managed ones.
  LoadedModule(const LoadedModule&) = delete;
  LoadedModule& operator=(const LoadedModule&) = delete;

  /// Decodes the kernel on first use. Null if there is none of this name.
  const Kernel* kernel(std::string_view symbol);

  /// The kernel that a pointer in device code points to, or null.
  const Kernel* kernel_at(Address address);

  /// A `__device__`, `__constant__` or `__managed__` variable, or null.
  [[nodiscard]] Allocation* variable(std::string_view symbol) const;

 private:
  std::unique_ptr<Linker> linker_;
  std::map<std::string, Kernel, std::less<>> kernels_;
};

/// The PTX opcodes that the simulator executes, in alphabetical order.
std::vector<std::string> simulated_opcodes();

}  // namespace course::sim
