// What the shapes for clusters share. Macros keep a finding on the shape's own line with -G too.
#pragma once

#define PTX(text, ...) asm volatile(text ::__VA_ARGS__ : "memory")

/// Waits until the phase of an mbarrier that has this parity has ended.
#define WAIT_FOR_PHASE(order, barrier, parity)                   \
  PTX("{ .reg .pred done; again: mbarrier.try_wait.parity" order \
      ".shared::cta.b64 done, [%0], %1; @!done bra again; }",    \
      "r"(barrier), "r"(parity))

__device__ inline unsigned own_rank() { return __clusterRelativeBlockRank(); }

__device__ inline unsigned shared_address(const void* pointer) {
  return __cvta_generic_to_shared(pointer);
}

__device__ inline unsigned address_in(unsigned rank, const void* pointer) {
  unsigned address = shared_address(pointer);
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
  return address;
}

template <class... Parameters, class... Arguments>
void launch_in_clusters(void (*kernel)(Parameters...), dim3 grid, dim3 cluster, dim3 block,
                        size_t shared_bytes, Arguments... arguments) {
  cudaLaunchAttribute size{cudaLaunchAttributeClusterDimension};
  size.val.clusterDim = {cluster.x, cluster.y, cluster.z};
  const cudaLaunchConfig_t config{grid, block, shared_bytes, nullptr, &size, 1};
  if (cudaLaunchKernelEx(&config, kernel, arguments...) != cudaSuccess) std::puts("no launch");
}
