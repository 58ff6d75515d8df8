// Drill graph-frontier: one step of a breadth-first search.
#include "course/cuda_check.hpp"

constexpr int warps_per_block = 8;
constexpr int not_reached = -1;

// One warp takes one vertex of the frontier, so that it loads neighbouring edges together.
__global__ void next_frontier_kernel(const int* edge_starts, const int* targets, int* distances,
                                     const int* frontier, int size, int step, int* next,
                                     int* next_size) {
  const int place = blockIdx.x * warps_per_block + threadIdx.y;
  if (place >= size) return;
  const int vertex = frontier[place];
  const int end = edge_starts[vertex + 1];
  for (int edge = edge_starts[vertex] + threadIdx.x; edge < end; edge += warpSize) {
    const int target = targets[edge];
    // This read only saves an atomic. Of the threads that get past it, the atomic lets one win.
    if (distances[target] != not_reached) continue;
    if (atomicCAS(&distances[target], not_reached, step) == not_reached) {
      next[atomicAdd(next_size, 1)] = target;
    }
  }
}

void next_frontier(const int* edge_starts, const int* targets, int* distances, const int* frontier,
                   int size, int step, int* next, int* next_size) {
  CUDA_CHECK(cudaMemset(next_size, 0, sizeof(int)));
  const int blocks = size / warps_per_block + 1;
  next_frontier_kernel<<<blocks, dim3(32, warps_per_block)>>>(
      edge_starts, targets, distances, frontier, size, step, next, next_size);
  CUDA_CHECK(cudaGetLastError());
}
