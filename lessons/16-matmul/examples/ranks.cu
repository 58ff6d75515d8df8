// Counts, for each score, how many scores are higher. Every thread needs every score, just as
// many threads of a matrix product need the same values. Scores are never negative.
#include <cstdio>

#include "course/cuda_check.hpp"

constexpr int threads = 64;

__device__ int score_at(const int* scores, int n, int i) { return i < n ? scores[i] : 0; }

__global__ void in_slices(const int* scores, int* ranks, int n) {
  __shared__ int slice[threads];
  const int i = blockIdx.x * threads + threadIdx.x;
  const int mine = score_at(scores, n, i);
  int higher = 0;
  for (int start = 0; start < n; start += threads) {
    slice[threadIdx.x] = score_at(scores, n, start + threadIdx.x);
    __syncthreads();  // The slice is complete.
    for (int j = 0; j < threads; ++j) higher += slice[j] > mine;
    __syncthreads();  // Nobody reads it any more.
  }
  if (i < n) ranks[i] = higher;
}

// One thread for each score again, with no shared memory, and each load made one turn early.
__global__ void one_turn_early(const int* scores, int* ranks, int n) {
  const int i = blockIdx.x * threads + threadIdx.x;
  const int mine = score_at(scores, n, i);
  int higher = 0;
  int next = score_at(scores, n, 0);
  for (int j = 0; j < n; ++j) {
    const int current = next;           // Needs the load of the turn before
    next = score_at(scores, n, j + 1);  // Starts a load that this turn does not need
    higher += current > mine;
  }
  if (i < n) ranks[i] = higher;
}

int main() {
  constexpr int n = 100;
  int scores[n];
  for (int i = 0; i < n; ++i) scores[i] = 37 * i % n;  // 0 to 99, shuffled

  int* device_scores = nullptr;
  int* device_ranks = nullptr;
  int ranks[2][n];
  CUDA_CHECK(cudaMalloc(&device_scores, sizeof scores));
  CUDA_CHECK(cudaMalloc(&device_ranks, sizeof ranks));
  CUDA_CHECK(cudaMemcpy(device_scores, scores, sizeof scores, cudaMemcpyHostToDevice));

  const int blocks = (n + threads - 1) / threads;
  in_slices<<<blocks, threads>>>(device_scores, device_ranks, n);
  one_turn_early<<<blocks, threads>>>(device_scores, device_ranks + n, n);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(cudaMemcpy(ranks, device_ranks, sizeof ranks, cudaMemcpyDeviceToHost));
  printf("in slices:      %d scores are higher than %d\n", ranks[0][2], scores[2]);
  printf("one turn early: %d scores are higher than %d\n", ranks[1][2], scores[2]);
  CUDA_CHECK(cudaFree(device_scores));
  CUDA_CHECK(cudaFree(device_ranks));
}
