/// @file
/// Dynamic parallelism: runs a kernel that calls the device runtime, and all that it launches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "sim/launch.hpp"

namespace course::sim {

/// The errors that the device runtime returns, with CUDA's numbers.
enum class RuntimeError : std::uint32_t {
  none = 0,
  invalid_value = 1,
  memory_allocation = 2,
  invalid_configuration = 9,
  invalid_pitch_value = 12,
  invalid_memcpy_direction = 21,
  pending_count_exceeded = 69,
  invalid_device = 101,
  unsupported_limit = 215,
};

/// Thrown inside a call of the device runtime: the error that a GPU gives, and the reason.
struct CallFailure {
  RuntimeError code = RuntimeError::invalid_value;
  std::string why, cure;
  FindingKind kind = FindingKind::api_error;
  /// Correct programs meet it too, as when they ask for more memory than there is.
  bool is_expected = false;
};

/// The start of a cudaFuncAttributes, which is all of it that the device runtime fills in.
struct KernelAttributes {
  std::uint64_t shared_bytes = 0, constant_bytes = 0, local_bytes = 0;
  std::int32_t max_threads = 0, registers = 0, ptx_version = 0, binary_version = 0;
};

/// What the device runtime needs from the GPU that it runs on.
class RuntimeServices {
 public:
  virtual ~RuntimeServices() = default;

  /// Runs one grid of the family, as run() does.
  virtual LaunchResult run_grid(const Launch& launch, Memory& memory) = 0;

  /// The kernel that a pointer in device code points to, or null.
  virtual const Kernel* kernel_at(Address address) = 0;
  /// Holds a child's shape to the GPU's limits, and fills in its stack and how many of its blocks
  /// are resident. Throws CallFailure.
  virtual void fit(Launch& child) = 0;
  virtual KernelAttributes attributes_of(const Kernel& kernel) = 0;
  virtual int blocks_per_multiprocessor(const Kernel& kernel, int threads,
                                        std::size_t dynamic_shared_bytes) = 0;

  /// These take CUDA's numbers, and give nothing if the GPU has no such attribute or limit.
  virtual std::optional<int> attribute(int number) = 0;
  virtual std::optional<std::size_t> limit(unsigned number) = 0;
  virtual std::size_t pending_launch_limit() = 0;
  virtual int cache_config() = 0;

  virtual const char* error_name(RuntimeError error) = 0;
  virtual const char* error_text(RuntimeError error) = 0;

  /// Takes the result of each grid on its own, for a profile.
  virtual void note_grid(const Launch& launch, const LaunchResult& result) = 0;
};

/// Like run(), for a kernel with KernelNeeds::calls_runtime. The result covers all its descendants.
LaunchResult run_with_children(const Launch& launch, Memory& memory, RuntimeServices& services);

}  // namespace course::sim
