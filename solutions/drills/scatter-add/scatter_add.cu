// Drill scatter-add: add values where their indices say.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;
constexpr unsigned all_lanes = 0xffffffff;
constexpr int last_lane = 31;

// A warp adds up each run of equal indices, and spends one atomic on it.
__global__ void scatter_add_kernel(const float* values, const int* indices, int n, float* sums) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int lane = threadIdx.x % warpSize;
  const bool is_inside = i < n;
  const int index = is_inside ? indices[i] : -1;
  float sum = is_inside ? values[i] : 0.0f;

  const int index_before = __shfl_up_sync(all_lanes, index, 1);
  const unsigned run_starts = __ballot_sync(all_lanes, lane == 0 || index != index_before);
  // With this lane's bit at the top, the leading zeros count the lanes before it in its run.
  const int lanes_before = __clz(run_starts << (last_lane - lane));
  for (int distance = 1; distance < warpSize; distance *= 2) {
    const float earlier = __shfl_up_sync(all_lanes, sum, distance);
    if (distance <= lanes_before) sum += earlier;
  }

  const int index_after = __shfl_down_sync(all_lanes, index, 1);
  const bool ends_run = lane == last_lane || index != index_after;
  if (is_inside && ends_run) atomicAdd(&sums[index], sum);
}

void scatter_add(const float* values, const int* indices, int n, float* sums) {
  const int blocks = n / threads_per_block + 1;
  scatter_add_kernel<<<blocks, threads_per_block>>>(values, indices, n, sums);
  CUDA_CHECK(cudaGetLastError());
}
