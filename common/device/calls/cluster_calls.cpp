#include "device/calls/cluster_calls.hpp"

#include "device/calls/graph_nodes.hpp"
#include "device/code/occupancy.hpp"
#include "device/work/launch_shape.hpp"

#include <driver_types.h>

#include <cstring>

namespace course::device {
namespace {

struct ClusterFit {
  LoadedKernel kernel;
  std::optional<sim::Dim3> cluster;
  int blocks_per_multiprocessor = 0;
};

ClusterFit cluster_fit(ApiCall& call, const LaunchRequest& request) {
  const binary::Gpu& gpu = *call.device.settings.gpu;
  ClusterFit fit{call.device.libraries.kernel_with_registers(request.function)};
  require(request.grid.count() != 0 && request.block.count() != 0,
          "The grid and the block must be at least 1 on each side.");
  fit.cluster = cluster_of(gpu, fit.kernel, request.cluster, request.grid);
  require_size_if_needed(fit.kernel, fit.cluster);
  const bool stands_for_required = request.block == sim::Dim3{};
  const std::uint64_t threads =
      (stands_for_required ? fit.kernel.needs().required_block.value_or(request.block)
                           : request.block)
          .count();
  if (has_clusters(gpu) && threads <= unsigned(gpu.max_threads_per_block)) {
    fit.blocks_per_multiprocessor =
        blocks_without_bounds(gpu, fit.kernel, int(threads), request.dynamic_shared_bytes);
  }
  return fit;
}

KernelTask& launch_with_attribute(ApiCall& call, NodeHandle node, int id) {
  KernelTask& task = launch_of(node_of_type(call, node, NodeType::kernel));
  require(id != cudaLaunchAttributePreferredClusterDimension, "A node has no such attribute.");
  if (id != cudaLaunchAttributeClusterDimension &&
      id != cudaLaunchAttributeClusterSchedulingPolicyPreference)
    unsupported("the attributes of kernel nodes, other than those of clusters");
  return task;
}

}  // namespace

void require_cluster_policy(int policy) {
  require(unsigned(policy) <= cudaClusterSchedulingPolicyLoadBalancing,
          "That is not a cudaClusterSchedulingPolicy.");
}

void set_cluster_attribute(const LoadedKernel& kernel, int attribute, int value) {
  Function& function = *kernel.function;
  if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed) {
    function.allows_large_clusters = value;
  } else if (attribute == cudaFuncAttributeClusterSchedulingPolicyPreference) {
    require_cluster_policy(value);
    function.cluster_policy = value;
  } else {
    require(attribute >= cudaFuncAttributeRequiredClusterWidth &&
                attribute <= cudaFuncAttributeRequiredClusterDepth,
            "There is no such attribute that can be set.");
    require(value >= 0, "A side of a cluster cannot be negative.");
    const int axis = attribute - cudaFuncAttributeRequiredClusterWidth;
    require(!kernel.needs().required_cluster || required_cluster(kernel)[axis] == unsigned(value),
            "The kernel's __cluster_dims__ has fixed another size.");
    function.required_cluster[axis] = value;
  }
}

int active_clusters(ApiCall& call, const LaunchRequest& request) {
  const ClusterFit fit = cluster_fit(call, request);
  if (!fit.cluster) return 0;
  return resident_clusters(*call.device.settings.gpu, fit.cluster->count(),
                           fit.blocks_per_multiprocessor, request.cluster.policy);
}

int potential_cluster_size(ApiCall& call, const LaunchRequest& request) {
  const ClusterFit fit = cluster_fit(call, request);
  if (fit.blocks_per_multiprocessor == 0) return 0;
  return int(max_cluster_blocks(*call.device.settings.gpu, fit.kernel));
}

void set_node_attribute(ApiCall& call, NodeHandle node, int id, const void* value) {
  KernelTask& task = launch_with_attribute(call, node, id);
  const cudaLaunchAttributeValue& given =
      pointee(static_cast<const cudaLaunchAttributeValue*>(value));
  ClusterRequest request = task.cluster_request;
  if (id == cudaLaunchAttributeClusterDimension) {
    request.size = sim::Dim3{given.clusterDim.x, given.clusterDim.y, given.clusterDim.z};
    if (request.size == sim::Dim3{0, 0, 0}) request.size.reset();
  } else {
    request.policy = given.clusterSchedulingPolicyPreference;
  }
  change_clusters(*call.device.settings.gpu, task, request);
}

void get_node_attribute(ApiCall& call, NodeHandle node, int id, void* value) {
  const ClusterRequest& request = launch_with_attribute(call, node, id).cluster_request;
  cudaLaunchAttributeValue& result = pointee(static_cast<cudaLaunchAttributeValue*>(value));
  if (id == cudaLaunchAttributeClusterDimension) {
    const auto [x, y, z] = request.size.value_or(sim::Dim3{0, 0, 0});
    result.clusterDim = {x, y, z};
  } else {
    std::memcpy(&result.clusterSchedulingPolicyPreference, &request.policy, sizeof request.policy);
  }
}

}  // namespace course::device
