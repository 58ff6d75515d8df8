/// \file
/// The table of GPUs that the course knows and can simulate: one for each compute capability.
#pragma once

#include "binary/architecture.hpp"

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace course::binary {

/// One GPU. The members with defaults are the same on every GPU in the table.
struct Gpu {
  Architecture architecture;
  std::string_view name;        ///< "RTX 3090"
  std::string_view full_name;   ///< "NVIDIA GeForce RTX 3090", as the driver would give it
  std::string_view generation;  ///< "Ampere"
  int year = 0;                 ///< 0 for the GPU that does not exist yet

  int multiprocessors = 0;
  std::size_t memory_bytes = 0;
  int l2_cache_bytes = 0;
  int memory_bus_bits = 0;
  int memory_clock_khz = 0;
  int clock_khz = 0;

  int max_threads_per_sm = 0;
  int max_blocks_per_sm = 0;
  std::size_t shared_bytes_per_sm = 0;
  std::size_t shared_bytes_per_block_optin = 0;
  std::size_t reserved_shared_bytes_per_block = 0;
  int single_to_double_ratio = 0;  ///< How many times faster float is than double

  int warp_size = 32;
  int max_threads_per_block = 1024;
  std::array<int, 3> max_block_size{1024, 1024, 64};
  std::array<int, 3> max_grid_size{2147483647, 65535, 65535};
  int registers_per_sm = 65536;
  int registers_per_block = 65536;
  std::size_t shared_bytes_per_block = 49152;
  std::size_t constant_bytes = 65536;
  std::size_t max_local_bytes_per_thread = 524288;

  [[nodiscard]] bool is_future() const { return year == 0; }
  /// CUDA 13 dropped everything before Turing, so these need CUDA 12.9.
  [[nodiscard]] bool needs_cuda_12() const { return architecture.number < 75; }
  /// The most bytes that its memory can move in a second.
  [[nodiscard]] double peak_bytes_per_second() const {
    return 2.0 * memory_clock_khz * 1000.0 * memory_bus_bits / 8.0;
  }
};

/// Every GPU, oldest first. The last is an imagined future one, for which no cubin can be built.
std::span<const Gpu> gpus();

/// The GPU that is simulated unless another is asked for: the RTX 3090.
const Gpu& default_gpu();

/// Finds "sm_86", "86", "8.6", "RTX 3090" (any case, spaces optional) or "future"; else null.
const Gpu* find_gpu(std::string_view name);

/// "sm_61, sm_70, ..., future", for a message about a name that find_gpu() did not know.
std::string gpu_choices();

}  // namespace course::binary
