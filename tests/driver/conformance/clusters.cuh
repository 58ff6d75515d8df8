// Thread block clusters. tests/cudart/conformance has the rules that both APIs share.
#pragma once

#include "show.cuh"

inline void clusters() {
  Bench bench;
  CUlaunchAttribute size{CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
  const CUlaunchConfig config{16, 1, 1, 1, 1, 1, 0, nullptr, &size, 1};
  // Each block stores the same value.
  const auto in_clusters_of = [&](unsigned blocks) {
    size.value.clusterDim = {blocks, 1, 1};
    return cuLaunchKernelEx(&config, bench.fill, bench.arguments, nullptr);
  };
  int count = 0;
  SHOW(in_clusters_of(3));
  SHOW(cuOccupancyMaxActiveClusters(&count, bench.fill, &config));
  SHOW(in_clusters_of(16));
  SHOW(cuFuncSetAttribute(bench.fill, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
  SHOW(in_clusters_of(16));
  SHOW(in_clusters_of(2));
  SHOW(cuOccupancyMaxActiveClusters(&count, bench.fill, &config));
  VALUE(count);
  SHOW(cuOccupancyMaxPotentialClusterSize(&count, bench.fill, &config));
  VALUE(count);

  CUgraph graph;
  CUgraphNode node;
  cuGraphCreate(&graph, 0);
  const CUDA_KERNEL_NODE_PARAMS launch{bench.fill, 4, 1, 1, 1, 1, 1, 0, bench.arguments};
  cuGraphAddKernelNode(&node, graph, nullptr, 0, &launch);
  SHOW(cuGraphKernelNodeSetAttribute(node, size.id, &size.value));
  size.value = {};
  SHOW(cuGraphKernelNodeGetAttribute(node, size.id, &size.value));
  VALUE(size.value.clusterDim.x);
  cuGraphDestroy(graph);

  SHOW(cuFuncSetAttribute(bench.fill, CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET, 1));
  SHOW(cuFuncSetAttribute(bench.fill, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT, 4));
  for (int attribute = CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET;
       attribute <= CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE; ++attribute) {
    cuFuncGetAttribute(&count, CUfunction_attribute(attribute), bench.fill);
    VALUE(count);
  }
  SHOW(cuCtxSynchronize());
}
