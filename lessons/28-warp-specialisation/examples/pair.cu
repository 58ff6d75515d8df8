// Each block of a cluster of two asks for one panel, and both receive both.
#include "../cluster.cuh"
#include "../tma.cuh"
#include "course/cuda_check.hpp"

__global__ void __cluster_dims__(2) share(const __grid_constant__ CUtensorMap map) {
  __shared__ Panel panels[2];
  __shared__ Barrier full;
  if (threadIdx.x == 0) full.init(1);
  sync_cluster();  // The other block has started, and its barrier is ready.

  const unsigned rank = rank_in_cluster();
  if (threadIdx.x == 0) {
    full.arrive_and_expect(2 * sizeof(Panel));
    multicast_panel(panels[rank], map, 0, 64 * rank, full, 0b11);
  }
  full.wait(0);
  const float first = *reinterpret_cast<const half*>(&panels[0]);
  const float second = *reinterpret_cast<const half*>(&panels[1]);
  if (threadIdx.x == 0) printf("a block has the columns from %g and from %g\n", first, second);
  sync_cluster();  // The other block has what this one sent.
}

int main() {
  half row[128];
  for (int i = 0; i < 128; ++i) row[i] = i;
  half* matrix = nullptr;
  CUDA_CHECK(cudaMalloc(&matrix, sizeof row));
  CUDA_CHECK(cudaMemcpy(matrix, row, sizeof row, cudaMemcpyHostToDevice));
  share<<<2, 32>>>(map_of(matrix, 1, 128));
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(cudaFree(matrix));
}
