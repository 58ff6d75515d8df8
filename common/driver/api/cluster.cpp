// Thread block clusters: their occupancy, and their size in the nodes of graphs.
#include "device/calls/cluster_calls.hpp"
#include "device/calls/launch_attributes.hpp"
#include "driver/api/call.hpp"
#include "driver/api/kernels.hpp"

using namespace course::device;
using namespace course::driver;

namespace {

LaunchRequest planned_launch(CUfunction function, const CUlaunchConfig& config) {
  LaunchRequest request{&function_or_kernel(function),
                        {config.gridDimX, config.gridDimY, config.gridDimZ},
                        {config.blockDimX, config.blockDimY, config.blockDimZ},
                        config.sharedMemBytes};
  read_launch_attributes(this_call(), config.hStream, config.attrs, config.numAttrs, request);
  return request;
}

}  // namespace

CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction function,
                                      const CUlaunchConfig* config) {
  return api(__func__, [&] {
    pointee(clusters) = active_clusters(this_call(), planned_launch(function, pointee(config)));
  });
}

CUresult cuOccupancyMaxPotentialClusterSize(int* blocks, CUfunction function,
                                            const CUlaunchConfig* config) {
  return api(__func__, [&] {
    pointee(blocks) =
        potential_cluster_size(this_call(), planned_launch(function, pointee(config)));
  });
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode node, CUlaunchAttributeID id,
                                       const CUlaunchAttributeValue* value) {
  return handle_api(__func__, [&] { set_node_attribute(this_call(), node, id, value); });
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode node, CUlaunchAttributeID id,
                                       CUlaunchAttributeValue* value) {
  return handle_api(__func__, [&] { get_node_attribute(this_call(), node, id, value); });
}
