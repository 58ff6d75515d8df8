// Each block of a pair fills its tile, and then adds to the other's.
#include <cstdio>

__global__ void __cluster_dims__(2) exchange(int* out) {
  __shared__ int tile[32];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = i;
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
  int* theirs =
      static_cast<int*>(__cluster_map_shared_rank(tile, __clusterRelativeBlockRank() ^ 1));
  theirs[threadIdx.x] += 1000 * blockIdx.x;
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
  out[i] = tile[threadIdx.x];
}

int main() {
  int* out = nullptr;
  cudaMalloc(&out, 128 * sizeof(int));
  exchange<<<4, 32>>>(out);
  int last = 0;
  cudaMemcpy(&last, out + 127, sizeof last, cudaMemcpyDeviceToHost);
  std::printf("%d\n", last);
  cudaFree(out);
}
