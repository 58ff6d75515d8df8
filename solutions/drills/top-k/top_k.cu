// Drill top-k: the k largest of each row.
#include <cmath>

#include "course/cuda_check.hpp"

constexpr int warps_per_block = 4;
constexpr int most_columns = 1024;
constexpr unsigned all_lanes = 0xffffffff;

struct Candidate {
  float score;
  int column;
};

__device__ Candidate better(Candidate a, Candidate b) {
  if (a.score == b.score) return a.column < b.column ? a : b;
  return a.score > b.score ? a : b;
}

// One warp takes one row. A lane only ever touches its own columns, so no barrier is needed.
__global__ void top_k_kernel(const float* scores, int* best, int rows, int columns, int k) {
  __shared__ float copies[warps_per_block][most_columns];
  float* const remaining = copies[threadIdx.y];
  const int lane = threadIdx.x;
  const size_t row = blockIdx.x * warps_per_block + threadIdx.y;
  if (row >= rows) return;
  for (int c = lane; c < columns; c += warpSize) remaining[c] = scores[row * columns + c];

  for (int place = 0; place < k; ++place) {
    Candidate winner{-INFINITY, columns};
    for (int c = lane; c < columns; c += warpSize) winner = better(winner, {remaining[c], c});
    for (int distance = 16; distance > 0; distance /= 2) {
      winner = better(winner, {__shfl_xor_sync(all_lanes, winner.score, distance),
                               __shfl_xor_sync(all_lanes, winner.column, distance)});
    }
    if (winner.column % warpSize == lane) {
      best[row * k + place] = winner.column;
      remaining[winner.column] = -INFINITY;
    }
  }
}

void top_k(const float* scores, int* best, int rows, int columns, int k) {
  const int blocks = (rows + warps_per_block - 1) / warps_per_block;
  top_k_kernel<<<blocks, dim3(32, warps_per_block)>>>(scores, best, rows, columns, k);
  CUDA_CHECK(cudaGetLastError());
}
