// Drill run-lengths: run-length encoding.
#include "course/cuda_check.hpp"

constexpr int warps_per_block = 4;
constexpr int most_blocks = 1024;
constexpr int least_tile = 1024;
constexpr unsigned all_lanes = 0xffffffff;

// What a stretch of the input means for the elements behind it.
struct Progress {
  int runs;   // That end in it
  int start;  // Of the run that follows the last of those, or 0 if there is none
};

__device__ Progress of_tiles[most_blocks * warps_per_block];

__device__ Progress combined(Progress a, Progress b) {
  return {a.runs + b.runs, max(a.start, b.start)};
}

// Bit k of `ends` says that a run ends at element first + k.
__device__ Progress progress_of(unsigned ends, int first) {
  return {__popc(ends), ends == 0 ? 0 : first + 32 - __clz(ends)};
}

__device__ bool is_end(const int* in, int n, int i) {
  return i < n && (i == n - 1 || in[i] != in[i + 1]);
}

// In both kernels a warp goes through one tile, 32 elements at a time.
__global__ void count_kernel(const int* in, int n, int tile_size) {
  const int tile = blockIdx.x * warps_per_block + threadIdx.y;
  Progress progress{};
  for (int first = tile * tile_size; first < (tile + 1) * tile_size; first += 32) {
    const unsigned ends = __ballot_sync(all_lanes, is_end(in, n, first + threadIdx.x));
    progress = combined(progress, progress_of(ends, first));
  }
  if (threadIdx.x == 0) of_tiles[tile] = progress;
}

// There are few enough tiles for each warp to combine all earlier ones by itself.
__device__ Progress progress_before(int tile) {
  Progress progress{};
  for (int other = threadIdx.x; other < tile; other += 32) {
    progress = combined(progress, of_tiles[other]);
  }
  for (int distance = 16; distance > 0; distance /= 2) {
    progress = combined(progress, {__shfl_xor_sync(all_lanes, progress.runs, distance),
                                   __shfl_xor_sync(all_lanes, progress.start, distance)});
  }
  return progress;
}

__global__ void write_kernel(const int* in, int n, int tile_size, int* values, int* lengths,
                             int* runs) {
  const int tile = blockIdx.x * warps_per_block + threadIdx.y;
  const unsigned lower_lanes = (1u << threadIdx.x) - 1;
  Progress progress = progress_before(tile);
  for (int first = tile * tile_size; first < (tile + 1) * tile_size; first += 32) {
    const int i = first + threadIdx.x;
    const bool ends_here = is_end(in, n, i);
    const unsigned ends = __ballot_sync(all_lanes, ends_here);
    const Progress before = combined(progress, progress_of(ends & lower_lanes, first));
    if (ends_here) {
      values[before.runs] = in[i];
      lengths[before.runs] = i + 1 - before.start;
    }
    if (i == n) *runs = before.runs;
    progress = combined(progress, progress_of(ends, first));
  }
}

void run_lengths(const int* in, int n, int* values, int* lengths, int* runs) {
  // Tiles grow with the input. They reach beyond its end, so that element n has a thread too.
  const int tile_size = (n / (most_blocks * warps_per_block * least_tile) + 1) * least_tile;
  const int blocks = n / (tile_size * warps_per_block) + 1;
  const dim3 threads(32, warps_per_block);
  count_kernel<<<blocks, threads>>>(in, n, tile_size);
  write_kernel<<<blocks, threads>>>(in, n, tile_size, values, lengths, runs);
  CUDA_CHECK(cudaGetLastError());
}
