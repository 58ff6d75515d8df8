// Thread block clusters: which launches a GPU takes, and how many clusters it holds.
#pragma once

#include "show.cuh"

#include <vector>

namespace clusters {

/// The sides of the first block's cluster as three pairs of digits, then 1 if it was asked for.
__device__ int seen;

__device__ inline void note_size() {
  if (threadIdx.x + blockIdx.x + blockIdx.y + blockIdx.z != 0) return;
  const dim3 size = __clusterDim();
  seen = ((size.x * 100 + size.y) * 100 + size.z) * 10 + __clusterDimIsSpecified();
}

template <int>
__global__ void plain() {
  note_size();
}
__global__ void __cluster_dims__(2) in_pairs() { note_size(); }
__global__ void __cluster_dims__(16) in_sixteens() { note_size(); }
__global__ void __cluster_dims__() sized_at_launch() { note_size(); }
__global__ void __launch_bounds__(128, 1, 2) at_most_pairs() { note_size(); }
#if CUDART_VERSION >= 13000
__global__ void __block_size__((32, 1, 1), (2, 1, 1)) counts_clusters() { note_size(); }
#endif

using Kernel = void (*)();
using Attribute = cudaLaunchAttribute;

inline Attribute size(unsigned x, unsigned y = 1, unsigned z = 1) {
  Attribute attribute{cudaLaunchAttributeClusterDimension};
  attribute.val.clusterDim = {x, y, z};
  return attribute;
}
inline Attribute preferred(unsigned x, unsigned y = 1, unsigned z = 1) {
  Attribute attribute = size(x, y, z);
  attribute.id = cudaLaunchAttributePreferredClusterDimension;
  return attribute;
}
inline Attribute policy(int value) {
  Attribute attribute{cudaLaunchAttributeClusterSchedulingPolicyPreference};
  attribute.val.clusterSchedulingPolicyPreference = cudaClusterSchedulingPolicy(value);
  return attribute;
}
inline Attribute cooperative() {
  Attribute attribute{cudaLaunchAttributeCooperative};
  attribute.val.cooperative = 1;
  return attribute;
}

inline void print_outcome(cudaError_t launched) {
  cudaDeviceSynchronize();
  int ran_as = 0;
  const int none = 0;
  cudaMemcpyFromSymbol(&ran_as, seen, sizeof ran_as);
  cudaMemcpyToSymbol(seen, &none, sizeof none);
  std::printf("%s, ran as %d", cudaGetErrorName(launched), ran_as);
  cudaGetLastError();
}

/// Prints what a launch gives, and what the two calls for occupancy say about it.
inline void try_launch(Kernel kernel, dim3 grid, std::vector<Attribute> attributes,
                       int threads = 32, size_t shared_bytes = 0) {
  const cudaLaunchConfig_t config{grid,    dim3(threads),     shared_bytes,
                                  nullptr, attributes.data(), unsigned(attributes.size())};
  print_outcome(cudaLaunchKernelEx(&config, kernel));
  int active = -1, largest = -1;
  const cudaError_t first = cudaOccupancyMaxActiveClusters(&active, kernel, &config);
  const cudaError_t second = cudaOccupancyMaxPotentialClusterSize(&largest, kernel, &config);
  std::printf("; errors %d and %d, %s, at most %d blocks\n", first, second,
              active > 0 ? "some fit" : "none fit", largest);
  cudaGetLastError();
}

inline void print_attributes(Kernel kernel) {
  cudaFuncAttributes of{};
  cudaFuncGetAttributes(&of, kernel);
  std::printf("must %d, size %d %d %d, policy %d, large %d\n", of.clusterDimMustBeSet,
              of.requiredClusterWidth, of.requiredClusterHeight, of.requiredClusterDepth,
              of.clusterSchedulingPolicyPreference, of.nonPortableClusterSizeAllowed);
}

inline void print_node(cudaGraphNode_t node) {
  cudaLaunchAttributeValue sides{}, chosen{};
  const cudaError_t error = cudaGraphKernelNodeGetAttribute(node, size(1).id, &sides);
  cudaGraphKernelNodeGetAttribute(node, policy(0).id, &chosen);
  std::printf("%s, size %u %u %u, policy %d\n", cudaGetErrorName(error), sides.clusterDim.x,
              sides.clusterDim.y, sides.clusterDim.z, chosen.clusterSchedulingPolicyPreference);
  cudaGetLastError();
}

inline cudaError_t set_on(cudaGraphNode_t node, Attribute attribute) {
  return cudaGraphKernelNodeSetAttribute(node, attribute.id, &attribute.val);
}

inline void run_executable(cudaGraphExec_t executable) {
  print_outcome(cudaGraphLaunch(executable, nullptr));
  std::printf("\n");
}

inline void run_graph(cudaGraph_t graph) {
  cudaGraphExec_t executable;
  SHOW(cudaGraphInstantiate(&executable, graph));
  run_executable(executable);
  cudaGraphExecDestroy(executable);
}

#define PRINT(...) std::printf("%s -> ", #__VA_ARGS__), __VA_ARGS__
#define SET(kernel, name, value) SHOW(cudaFuncSetAttribute(kernel, cudaFuncAttribute##name, value))

inline void launches() {
  int has_clusters = 0;
  cudaDeviceGetAttribute(&has_clusters, cudaDevAttrClusterLaunch, 0);
  VALUE(has_clusters);
  PRINT(try_launch(plain<0>, 6, {}));
  for (const unsigned blocks : {1, 3, 8, 9, 16})
    PRINT(try_launch(plain<0>, 2 * blocks, {size(blocks)}));
  PRINT(try_launch(plain<0>, 6, {size(0, 0, 0)}));
  PRINT(try_launch(plain<0>, 6, {size(2, 0, 0)}));
  PRINT(try_launch(plain<0>, 6, {size(4)}));
  PRINT(try_launch(plain<0>, 6, {size(2, 2)}));
  PRINT(try_launch(plain<0>, {4, 4, 4}, {size(2, 2, 2)}));
  PRINT(try_launch(plain<0>, {4, 4, 4}, {size(4, 2, 2)}));
  PRINT(try_launch(plain<0>, 4, {size(65536, 65536)}));
  PRINT(try_launch(plain<0>, 4, {size(2), size(4)}));
  PRINT(try_launch(plain<0>, 4, {size(2), size(0, 0, 0)}));
  PRINT(try_launch(plain<0>, 0, {size(2)}));
  PRINT(try_launch(plain<0>, 3, {size(2)}, 2048));
  PRINT(try_launch(plain<0>, 4, {size(2)}, 2048));
  PRINT(try_launch(plain<0>, 4, {size(2)}, 0));
  PRINT(try_launch(plain<0>, 4, {size(2)}, 32, 100000));
  PRINT(try_launch(plain<0>, 3, {size(2)}, 32, 100000));

  PRINT(try_launch(in_pairs, 4, {}));
  PRINT(try_launch(in_pairs, 3, {}));
  PRINT(try_launch(in_pairs, 4, {size(2)}));
  PRINT(try_launch(in_pairs, 4, {size(1)}));
  PRINT(try_launch(in_pairs, {2, 2}, {size(1, 2)}));
  PRINT(try_launch(in_sixteens, 16, {}));
  PRINT(try_launch(sized_at_launch, 4, {}));
  PRINT(try_launch(sized_at_launch, 4, {size(2)}));
  PRINT(try_launch(at_most_pairs, 4, {}));
  PRINT(try_launch(at_most_pairs, 4, {size(2)}));
  PRINT(try_launch(at_most_pairs, 4, {size(4)}));
  PRINT(try_launch(at_most_pairs, 3, {size(2)}, 256));
  PRINT(try_launch(at_most_pairs, 4, {size(2)}, 256));
  LAUNCH(in_pairs<<<3, 32>>>());
  LAUNCH(sized_at_launch<<<4, 32>>>());
#if CUDART_VERSION >= 13000
  PRINT(try_launch(counts_clusters, 3, {}, 1));
  PRINT(try_launch(counts_clusters, 4, {size(4)}, 1));
  PRINT(print_attributes(counts_clusters));
#endif

  for (const int value : {2, 3}) PRINT(try_launch(plain<0>, 4, {size(2), policy(value)}));
  PRINT(try_launch(plain<0>, 8, {size(2), preferred(4)}));
  PRINT(try_launch(plain<0>, 6, {size(2), preferred(3)}));
  PRINT(try_launch(plain<0>, 6, {size(2), preferred(4)}));
  PRINT(try_launch(plain<0>, 8, {size(2), preferred(4, 0, 0)}));
  PRINT(try_launch(plain<0>, 8, {preferred(4)}));
  PRINT(try_launch(in_pairs, 32, {preferred(32)}));
  PRINT(try_launch(plain<0>, 1056, {size(2), cooperative()}));
  PRINT(try_launch(plain<0>, 1058, {size(2), cooperative()}));
}

inline void function_attributes() {
  for (const Kernel kernel : {plain<0>, in_pairs, sized_at_launch, at_most_pairs})
    PRINT(print_attributes(kernel));
  SET(plain<0>, NonPortableClusterSizeAllowed, 2);
  SET(plain<0>, ClusterSchedulingPolicyPreference, 1);
  SET(plain<0>, ClusterSchedulingPolicyPreference, 3);
  SET(plain<0>, ClusterDimMustBeSet, 1);
  PRINT(print_attributes(plain<0>));
  for (const unsigned blocks : {9, 16, 32}) PRINT(try_launch(plain<0>, 2 * blocks, {size(blocks)}));
  SET(in_sixteens, NonPortableClusterSizeAllowed, 1);
  PRINT(try_launch(in_sixteens, 16, {}));

  SET(plain<1>, RequiredClusterWidth, 2);
  PRINT(try_launch(plain<1>, 4, {}));
  PRINT(try_launch(plain<1>, 4, {size(2)}));
  PRINT(try_launch(plain<1>, 4, {size(4)}));
  SET(plain<1>, RequiredClusterHeight, 1);
  SET(plain<1>, RequiredClusterDepth, 1);
  SET(plain<1>, RequiredClusterDepth, -1);
  PRINT(print_attributes(plain<1>));
  PRINT(try_launch(plain<1>, 4, {}));
  PRINT(try_launch(plain<1>, 4, {size(4)}));
  SET(in_pairs, RequiredClusterWidth, 2);
  SET(in_pairs, RequiredClusterWidth, 4);
  const cudaLaunchConfig_t config{4, 32};
  SHOW(cudaOccupancyMaxActiveClusters(nullptr, in_pairs, &config));
  SHOW(cudaOccupancyMaxPotentialClusterSize(nullptr, in_pairs, &config));
}

/// The numbers for more than two blocks depend on which multiprocessors the chip has.
inline void occupancy() {
  cudaFuncSetAttribute(plain<0>, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
  cudaFuncSetAttribute(plain<0>, cudaFuncAttributeMaxDynamicSharedMemorySize, 200000);
  const int shapes[][2] = {{32, 0}, {384, 0}, {1024, 0}, {128, 70000}, {128, 200000}};
  for (const auto [threads, shared_bytes] : shapes) {
    for (int chosen = 0; chosen < 3; ++chosen) {
      std::printf("%d threads, %d bytes, policy %d:", threads, shared_bytes, chosen);
      for (unsigned blocks = 1; blocks <= 16; ++blocks) {
        Attribute attributes[] = {size(blocks), policy(chosen)};
        const cudaLaunchConfig_t config{blocks,  dim3(threads), size_t(shared_bytes),
                                        nullptr, attributes,    2};
        int active = -1;
        cudaOccupancyMaxActiveClusters(&active, plain<0>, &config);
        std::printf(" %d", active);
      }
      std::printf("\n");
    }
  }
  SET(plain<0>, ClusterSchedulingPolicyPreference, 2);
  for (int chosen = 0; chosen < 2; ++chosen) {
    Attribute attributes[] = {size(4), policy(chosen)};
    const cudaLaunchConfig_t config{4, 32, 0, nullptr, attributes, 2};
    int active = -1;
    cudaOccupancyMaxActiveClusters(&active, plain<0>, &config);
    VALUE(active);
  }
}

inline void graph_nodes() {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaGraphNode_t node;
  size_t count = 1;
  cudaStreamCreate(&stream);
  Attribute attributes[] = {size(2), policy(2)};
  const cudaLaunchConfig_t config{4, 32, 0, stream, attributes, 2};
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaLaunchKernelEx(&config, plain<0>);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphGetNodes(graph, &node, &count);
  PRINT(print_node(node));
  cudaGraphInstantiate(&executable, graph);
  run_executable(executable);

  const auto with = [](Kernel kernel, unsigned blocks) {
    static cudaKernelNodeParams parameters;
    return &(parameters = {reinterpret_cast<void*>(kernel), blocks, 32});
  };
  SHOW(cudaGraphExecKernelNodeSetParams(executable, node, with(plain<0>, 6)));
  run_executable(executable);
  SHOW(cudaGraphExecKernelNodeSetParams(executable, node, with(plain<0>, 3)));
  SHOW(cudaGraphKernelNodeSetParams(node, with(plain<0>, 3)));
  SHOW(cudaGraphKernelNodeSetParams(node, with(plain<1>, 16)));
  PRINT(print_node(node));
  SHOW(set_on(node, size(3)));
  SHOW(set_on(node, size(16)));
  SHOW(set_on(node, policy(3)));
  SHOW(set_on(node, policy(1)));
  SHOW(set_on(node, size(4)));
  PRINT(print_node(node));
  run_graph(graph);
  SHOW(cudaGraphKernelNodeSetParams(node, with(in_pairs, 16)));
  PRINT(print_node(node));
  SHOW(cudaGraphKernelNodeSetParams(node, with(plain<0>, 16)));
  PRINT(print_node(node));
  SHOW(set_on(node, size(0, 0, 0)));
  PRINT(print_node(node));
  run_graph(graph);
  cudaGraphDestroy(graph);

  cudaGraphCreate(&graph, 0);
  SHOW(cudaGraphAddKernelNode(&node, graph, nullptr, 0, with(in_pairs, 3)));
  SHOW(cudaGraphAddKernelNode(&node, graph, nullptr, 0, with(in_pairs, 4)));
  PRINT(print_node(node));
  SHOW(set_on(node, size(4)));
  run_graph(graph);
  SHOW(cudaGraphKernelNodeSetParams(node, with(plain<0>, 4)));
  PRINT(print_node(node));
  run_graph(graph);
  cudaGraphAddEmptyNode(&node, graph, nullptr, 0);
  PRINT(print_node(node));
  cudaGraphDestroy(graph);
  cudaGraphExecDestroy(executable);
  cudaStreamDestroy(stream);
}

#undef PRINT
#undef SET

}  // namespace clusters
