// Drill keep-positive: keep the positive numbers.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;
constexpr int warps_per_block = threads_per_block / 32;
constexpr int tile_size = 8 * threads_per_block;

// Returns `total` plus the values of the threads before this one, and adds all of the block's
// values to `total`. Every thread must call this.
__device__ int take_place(int value, int& total) {
  __shared__ int warp_sums[warps_per_block];
  const int lane = threadIdx.x % 32;
  const int warp = threadIdx.x / 32;
  int sum = value;
  for (int distance = 1; distance < 32; distance *= 2) {
    const int earlier = __shfl_up_sync(0xffffffff, sum, distance);
    if (lane >= distance) sum += earlier;
  }
  if (lane == 31) warp_sums[warp] = sum;
  __syncthreads();
  int place = total + sum - value;
  for (int other = 0; other < warps_per_block; ++other) {
    if (other < warp) place += warp_sums[other];
    total += warp_sums[other];
  }
  __syncthreads();  // The next call overwrites the sums.
  return place;
}

__global__ void count_kernel(const int* in, int n, int* tile_counts) {
  const int end = min(n, (blockIdx.x + 1) * tile_size);
  int kept = 0;
  for (int i = blockIdx.x * tile_size + threadIdx.x; i < end; i += threads_per_block) {
    if (in[i] > 0) ++kept;
  }
  int total = 0;
  take_place(kept, total);
  if (threadIdx.x == 0) tile_counts[blockIdx.x] = total;
}

// One block turns each tile's count into the place where its numbers start.
__global__ void place_kernel(int* tile_counts, int tiles, int* count) {
  int total = 0;
  for (int first = 0; first < tiles; first += threads_per_block) {
    const int tile = first + threadIdx.x;
    const int place = take_place(tile < tiles ? tile_counts[tile] : 0, total);
    if (tile < tiles) tile_counts[tile] = place;
  }
  if (threadIdx.x == 0) *count = total;
}

__global__ void copy_kernel(const int* in, int n, const int* tile_places, int* out) {
  int total = tile_places[blockIdx.x];
  for (int first = 0; first < tile_size; first += threads_per_block) {
    const int i = blockIdx.x * tile_size + first + threadIdx.x;
    const int value = i < n ? in[i] : 0;
    const int place = take_place(value > 0, total);
    if (value > 0) out[place] = value;
  }
}

void keep_positive(const int* in, int n, int* out, int* count) {
  const int tiles = n / tile_size + 1;
  int* per_tile = nullptr;
  CUDA_CHECK(cudaMalloc(&per_tile, tiles * sizeof(int)));
  count_kernel<<<tiles, threads_per_block>>>(in, n, per_tile);
  place_kernel<<<1, threads_per_block>>>(per_tile, tiles, count);
  copy_kernel<<<tiles, threads_per_block>>>(in, n, per_tile, out);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaFree(per_tile));
}
