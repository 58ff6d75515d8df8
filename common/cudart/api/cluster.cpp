// Thread block clusters: their occupancy, and their size in the nodes of graphs.
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/cluster_calls.hpp"
#include "device/calls/launch_attributes.hpp"

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

LaunchRequest planned_launch(const void* function, const cudaLaunchConfig_t& config) {
  LaunchRequest request{function, dimensions(config.gridDim), dimensions(config.blockDim),
                        config.dynamicSmemBytes};
  read_launch_attributes(this_call(), config.stream, config.attrs, config.numAttrs, request);
  return request;
}

}  // namespace

cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* function,
                                           const cudaLaunchConfig_t* config) {
  return api(__func__, [&] {
    pointee(clusters) = active_clusters(this_call(), planned_launch(function, pointee(config)));
  });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* function,
                                                 const cudaLaunchConfig_t* config) {
  return api(__func__, [&] {
    pointee(blocks) =
        potential_cluster_size(this_call(), planned_launch(function, pointee(config)));
  });
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID id,
                                            const cudaLaunchAttributeValue* value) {
  return api(__func__, [&] { set_node_attribute(this_call(), node, id, value); });
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID id,
                                            cudaLaunchAttributeValue* value) {
  return api(__func__, [&] { get_node_attribute(this_call(), node, id, value); });
}
