// The ways to ask for thread block clusters, which are not simulated and so have no recording.
#pragma once

#include "case.cuh"

__global__ void __cluster_dims__(4, 1, 1) in_clusters() {}
__global__ void __launch_bounds__(32, 1, 2) with_cluster_bound() {}
__global__ void without_clusters() {}

inline void cluster(Numbers n) {
  if (n[0] == 0) return in_clusters<<<6, 32>>>();
  if (n[0] == 1) return with_cluster_bound<<<6, 32>>>();
  cudaLaunchAttribute attribute{n[0] == 2   ? cudaLaunchAttributeClusterDimension
                                : n[0] == 3 ? cudaLaunchAttributePreferredClusterDimension
                                            : cudaLaunchAttributeClusterSchedulingPolicyPreference};
  attribute.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t config{6, 32, 0, nullptr, &attribute, 1};
  cudaLaunchKernelEx(&config, without_clusters);
}
