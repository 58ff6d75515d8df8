/// \file
/// What a cubin says about itself and its kernels.
#pragma once

#include "binary/architecture.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace course::binary {

/// What ptxas gave one kernel.
struct KernelResources {
  std::string symbol;              ///< The mangled name
  int registers = 0;               ///< Per thread
  std::size_t shared_bytes = 0;    ///< Static `__shared__` per block, less what the driver reserves
  std::size_t local_bytes = 0;     ///< Stack per thread: local arrays, spills and calls
  std::size_t constant_bytes = 0;  ///< The module's `__constant__` variables
  std::optional<int> max_threads_per_block;  ///< From `__launch_bounds__`
  bool moves_registers = false;              ///< It has a setmaxnreg that ptxas has not ignored
};

struct Cubin {
  Architecture architecture;
  /// The `compute_XX` it was made from: a tenth of its `__CUDA_ARCH__`. 0 if it does not say.
  int virtual_architecture = 0;
  int toolkit_version = 0;               ///< 130 if CUDA 13.0 wrote it
  std::string ptxas_options;             ///< As ptxas recorded them; may be empty
  std::vector<KernelResources> kernels;  ///< Sorted by symbol

  /// See kernel_matches() for what `kernel` may be. Null if there is none.
  [[nodiscard]] const KernelResources* find(std::string_view kernel) const;
};

/// Reads the contents() of a cubin image.
Cubin parse_cubin(std::string_view elf);

}  // namespace course::binary
