// Counts the bright pixels of a photograph in three ways.
#include <cstdint>
#include <cstdio>

#include "course/cuda_check.hpp"

constexpr int bright = 200;

// Every bright pixel costs one atomic on global memory.
__global__ void count_globally(const std::uint8_t* pixels, int n, unsigned* stars) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && pixels[i] >= bright) atomicAdd(stars, 1);
}

// Every block costs one atomic on global memory.
__global__ void count_privately(const std::uint8_t* pixels, int n, unsigned* stars) {
  __shared__ unsigned block_stars;
  if (threadIdx.x == 0) block_stars = 0;  // 1. Clear
  __syncthreads();

  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && pixels[i] >= bright) atomicAdd(&block_stars, 1);  // 2. Count
  __syncthreads();

  if (threadIdx.x == 0) atomicAdd(stars, block_stars);  // 3. Merge
}

__device__ unsigned stars_in(unsigned word) {
  unsigned count = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    const unsigned pixel = (word >> shift) & 0xff;
    if (pixel >= bright) ++count;
  }
  return count;
}

// Each thread loads 16 pixels at once. n must be a multiple of 16.
__global__ void count_sixteen(const std::uint8_t* pixels, int n, unsigned* stars) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n / 16) return;
  const uint4 v = reinterpret_cast<const uint4*>(pixels)[i];
  atomicAdd(stars, stars_in(v.x) + stars_in(v.y) + stars_in(v.z) + stars_in(v.w));
}

int main() {
  constexpr int n = 4096;
  std::uint8_t pixels[n];
  for (int i = 0; i < n; ++i) pixels[i] = i % 256;

  std::uint8_t* device_pixels = nullptr;
  unsigned* device_stars = nullptr;
  unsigned stars[3] = {};
  CUDA_CHECK(cudaMalloc(&device_pixels, n));
  CUDA_CHECK(cudaMalloc(&device_stars, sizeof stars));
  CUDA_CHECK(cudaMemcpy(device_pixels, pixels, n, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemset(device_stars, 0, sizeof stars));

  count_globally<<<8, 512>>>(device_pixels, n, &device_stars[0]);
  count_privately<<<8, 512>>>(device_pixels, n, &device_stars[1]);
  count_sixteen<<<1, 256>>>(device_pixels, n, &device_stars[2]);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(cudaMemcpy(stars, device_stars, sizeof stars, cudaMemcpyDeviceToHost));
  printf("globally %u, privately %u, sixteen at a time %u\n", stars[0], stars[1], stars[2]);
  CUDA_CHECK(cudaFree(device_pixels));
  CUDA_CHECK(cudaFree(device_stars));
}
