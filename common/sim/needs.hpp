/// @file
/// What a kernel asks of the driver and of its launches, as far as its PTX says.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "sim/finding.hpp"
#include "sim/module.hpp"

namespace course::sim {

struct KernelNeeds {
  struct Function {
    std::string symbol;
    std::size_t frame_alignment = 1;
  };
  /// All that it can call, then the kernel itself. StackLimit::frames is in this order.
  std::vector<Function> functions;

  std::optional<Dim3> required_block;    ///< From `.reqntid`.
  std::optional<Dim3> required_cluster;  ///< From `__cluster_dims__` or `__block_size__`.
  std::uint32_t max_cluster_blocks = 0;  ///< From `__launch_bounds__`, or 0.
  bool needs_clusters = false;           ///< It cannot be launched without a size of cluster.
  bool grid_counts_clusters = false;     ///< A launch gives the number of clusters, not of blocks.
  /// A directive that may change how it runs, and is not simulated.
  std::string unknown_directive;
  bool stack_varies = false;  ///< It has recursion or alloca, so no compiler can size its stack.
  bool prints = false;        ///< It has printf or assert.
  bool uses_heap = false;
  bool moves_registers = false;  ///< It has setmaxnreg.
  /// It calls the device runtime, and may launch other kernels. It needs run_with_children().
  bool calls_runtime = false;
  /// The 32-bit registers that it would take if none were ever reused.
  std::size_t virtual_registers = 0;
  /// Its static shared memory, with the padding that aligns the dynamic part after it.
  std::size_t padded_shared_bytes = 0;
};

KernelNeeds needs_of(const Kernel& kernel);

}  // namespace course::sim
