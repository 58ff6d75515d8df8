/// \file
/// Calls that ask about a kernel, or change its attributes. A `function` is any name of the kernel
/// that Libraries::function() knows.
#pragma once

#include "device/calls/api_call.hpp"

#include <array>
#include <cstddef>

namespace course::device {

struct KernelAttributes {
  int max_threads_per_block = 0;
  std::size_t shared_bytes = 0, constant_bytes = 0, local_bytes = 0;
  int registers = 0;
  int ptx_architecture = 0, binary_architecture = 0;  ///< 86 for compute_86 or sm_86
  int max_dynamic_shared_bytes = 0;
  int carveout = -1;
  bool needs_clusters = false;
  std::array<std::uint32_t, 3> required_cluster{};
  int allows_large_clusters = 0, cluster_policy = 0;
};

/// Without `exact_registers`, ptxas is not asked, and what depends on registers may be an estimate.
KernelAttributes kernel_attributes(ApiCall& call, const void* function,
                                   bool exact_registers = true);
/// The runtime and the driver give an attribute the same number.
void set_kernel_attribute(ApiCall& call, const void* function, int attribute, int value);
void require_cache_preference(int preference);

void describe_parameter(ApiCall& call, const void* function, std::size_t index, std::size_t* offset,
                        std::size_t* bytes);
/// How many blocks one multiprocessor holds at once.
int active_blocks(ApiCall& call, const void* function, int threads, std::size_t shared_bytes,
                  unsigned flags = 0);

/// Throws a Failure that lists the kernels, if there is none of this name.
Function& kernel_named(Library& library, const char* name);
/// Stores a variable's address and size, or just the one that the program wants.
void describe_variable(ApiCall& call, Library& library, const char* name, void** address,
                       std::size_t* bytes);

}  // namespace course::device
