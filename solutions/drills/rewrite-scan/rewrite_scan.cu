// Drill rewrite-scan: an exclusive scan, from nothing.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;
constexpr int warps_per_block = threads_per_block / 32;
constexpr int rows_per_warp = 16;  // A row is one element in each lane.
constexpr int tile_size = threads_per_block * rows_per_warp;
constexpr unsigned all_lanes = 0xffffffff;

// State and value travel in one word, so a reader never sees a new state with an old value.
enum class State : unsigned { nothing_yet = 0, own_sum, running_total };
struct alignas(8) Status {
  State state;
  unsigned value;
};

__device__ void publish(Status* slot, Status status) {
  __nv_atomic_store(slot, &status, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
}

// Each lane gets the sum of its own value and those of the lanes below it.
__device__ unsigned warp_scan(unsigned value) {
  for (int distance = 1; distance < 32; distance *= 2) {
    const unsigned below = __shfl_up_sync(all_lanes, value, distance);
    if (threadIdx.x % 32 >= distance) value += below;
  }
  return value;
}

// The sum of all tiles before `tile`. The first warp calls this, and looks at 32 tiles at a time.
__device__ unsigned look_back(Status* statuses, int tile) {
  unsigned sum = 0;
  for (int other = tile - 1 - threadIdx.x;; other -= 32) {
    Status status{other < 0 ? State::running_total : State::nothing_yet, 0};
    while (status.state == State::nothing_yet) {
      __nv_atomic_load(&statuses[other], &status, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
    }
    const unsigned totals = __ballot_sync(all_lanes, status.state == State::running_total);
    // Add up as far as the nearest running total, or all 32 lanes if there is none.
    const int last_lane = __ffs(totals | 1u << 31) - 1;
    sum += __shfl_sync(all_lanes, warp_scan(status.value), last_lane);
    if (totals != 0) return sum;
  }
}

__global__ void scan_kernel(const unsigned* in, unsigned* out, int n, int* next_tile,
                            Status* statuses) {
  __shared__ int tile;
  __shared__ unsigned warp_sums[warps_per_block];
  const int lane = threadIdx.x % 32;
  const int warp = threadIdx.x / 32;
  // Tiles go out in the order that blocks start, so a block only waits for blocks that are running.
  if (threadIdx.x == 0) tile = atomicAdd(next_tile, 1);
  __syncthreads();
  const int first = tile * tile_size + warp * rows_per_warp * 32 + lane;

  unsigned values[rows_per_warp];
  for (int r = 0; r < rows_per_warp; ++r) values[r] = first + 32 * r < n ? in[first + 32 * r] : 0;
  unsigned warp_sum = 0;
  for (unsigned& value : values) {
    const unsigned through = warp_sum + warp_scan(value);
    value = through - value;
    warp_sum = __shfl_sync(all_lanes, through, 31);
  }
  if (lane == 0) warp_sums[warp] = warp_sum;
  __syncthreads();

  // The first warp turns each warp's sum into the sum of everything before that warp.
  if (warp == 0) {
    const unsigned own = lane < warps_per_block ? warp_sums[lane] : 0;
    const unsigned through = warp_scan(own);
    const unsigned tile_sum = __shfl_sync(all_lanes, through, 31);
    if (lane == 0) publish(&statuses[tile], {State::own_sum, tile_sum});
    const unsigned before = look_back(statuses, tile);
    if (lane == 0) publish(&statuses[tile], {State::running_total, before + tile_sum});
    if (lane < warps_per_block) warp_sums[lane] = before + through - own;
  }
  __syncthreads();
  for (int r = 0; r < rows_per_warp; ++r) {
    if (first + 32 * r < n) out[first + 32 * r] = warp_sums[warp] + values[r];
  }
}

void exclusive_scan(const unsigned* in, unsigned* out, int n, unsigned long long* scratch) {
  const int tiles = n / tile_size + 1;
  CUDA_CHECK(cudaMemsetAsync(scratch, 0, (1 + tiles) * sizeof *scratch));
  scan_kernel<<<tiles, threads_per_block>>>(in, out, n, reinterpret_cast<int*>(scratch),
                                            reinterpret_cast<Status*>(scratch + 1));
  CUDA_CHECK(cudaGetLastError());
}
