/// \file
/// The sizes of cluster that a kernel can have, and how many clusters a GPU holds.
#pragma once

#include "device/code/libraries.hpp"

#include <array>
#include <cstddef>
#include <optional>

namespace course::device {

/// What the attributes of a launch say about clusters.
struct ClusterRequest {
  std::optional<sim::Dim3> size;
  std::optional<sim::Dim3> preferred;  ///< A larger size, which a GPU is free to ignore
  int policy = 0;                      ///< A cudaClusterSchedulingPolicy
};

inline bool has_clusters(const binary::Gpu& gpu) { return gpu.architecture.number >= 90; }

/// The sides from `__cluster_dims__`, or else from cudaFuncSetAttribute. They are 0 if not set.
std::array<std::uint32_t, 3> required_cluster(const LoadedKernel& kernel);

/// The size of the clusters of a launch, if it has any. `grid` is as the program gives it. Throws
/// Failure if the kernel, the request and the grid disagree.
std::optional<sim::Dim3> cluster_of(const binary::Gpu& gpu, const LoadedKernel& kernel,
                                    const ClusterRequest& request, sim::Dim3 grid);

/// Throws Failure if the kernel must have clusters, and has none. A graph's node can get them
/// later.
void require_size_if_needed(const LoadedKernel& kernel, const std::optional<sim::Dim3>& cluster);

/// The most blocks that a cluster of the kernel can have.
unsigned max_cluster_blocks(const binary::Gpu& gpu, const LoadedKernel& kernel);

/// How many clusters of so many blocks the GPU holds at once, if a multiprocessor has the resources
/// for `blocks_per_multiprocessor`.
int resident_clusters(const binary::Gpu& gpu, std::uint64_t cluster_blocks,
                      int blocks_per_multiprocessor, int policy);

}  // namespace course::device
