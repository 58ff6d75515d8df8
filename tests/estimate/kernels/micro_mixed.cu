// Microbenchmarks of how two costs combine: uneven blocks, phases between barriers, and copies that
// run ahead of their use.
#include <cuda_pipeline_primitives.h>

#include "timing.cuh"

__device__ float work(float x, int steps) {
  float y = x + 1;
#pragma unroll 4
  for (int i = 0; i < steps; ++i) {
    x = fmaf(x, 0.5f, 1);
    y = fmaf(y, 0.25f, 1);
  }
  return x + y;
}

enum class Heavy { first_quarter, every_fourth, at_random, rising, falling, first_warp };

__global__ void heavy_blocks(float* out, Heavy which, int steps) {
  const int block = blockIdx.x, blocks = gridDim.x;
  if (which == Heavy::first_quarter && block >= blocks / 4) steps = 0;
  if (which == Heavy::every_fourth && block % 4 != 0) steps = 0;
  if (which == Heavy::at_random && scramble(block) % 4 != 0) steps = 0;
  if (which == Heavy::rising) steps = steps * block / blocks / 2;
  if (which == Heavy::falling) steps = steps * (blocks - block) / blocks / 2;
  if (which == Heavy::first_warp && threadIdx.x >= 32) steps = 0;
  out[thread_index()] = work(threadIdx.x, steps);
}

// A loop whose test depends on its own result, as in a fractal.
template <class T>
__global__ void until_large(int* out, T factor, int limit) {
  T x = threadIdx.x * T(1e-3);
  int steps = 0;
  for (; steps < limit && x < 4; ++steps) x = x * x * factor + T(0.1);
  out[thread_index()] = steps;
}

template <bool HasBarriers>
__global__ void phases(const float* in, float* out, int rounds, int steps) {
  __shared__ float tile[1024];
  float sum = 0;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    float value = in[round * thread_count() + thread_index()];
    if (HasBarriers) {
      tile[threadIdx.x] = value;
      __syncthreads();
      value = tile[blockDim.x - 1 - threadIdx.x];
    }
    sum += work(value, steps);
    if (HasBarriers) __syncthreads();
  }
  out[thread_index()] = sum;
}

template <int Ahead>
__global__ void copies_ahead(const float4* in, float* out, int rounds, int steps) {
  __shared__ float4 tiles[Ahead + 1][256];
  const auto request = [&](int round) {
    if (round < rounds)
      __pipeline_memcpy_async(&tiles[round % (Ahead + 1)][threadIdx.x],
                              &in[round * thread_count() + thread_index()], 16);
    __pipeline_commit();
  };
  for (int round = 0; round < Ahead; ++round) request(round);
  float sum = 0;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    request(round + Ahead);
    __pipeline_wait_prior(Ahead);
    __syncthreads();
    sum += work(tiles[round % (Ahead + 1)][255 - threadIdx.x].x, steps);
    __syncthreads();
  }
  out[thread_index()] = sum;
}

__global__ void strided_loop(const float* in, float* out, int steps, int stride, bool stores) {
  float sum = 0;
#pragma unroll 4
  for (int i = 0; i < steps; ++i) {
    const int at = (i * thread_count() + thread_index()) * stride & (2 * mega - 1);
    if (stores) {
      out[at] = 1;
    } else {
      sum += in[at];
    }
  }
  out[thread_index()] = sum;
}

__global__ void update_in_place(float* cells, int stride) { cells[thread_index() * stride] += 1; }

// More sums than registers, so that ptxas spills some.
template <int Sums>
__global__ void __launch_bounds__(256, 8) spills(float* out, int steps) {
  float sums[Sums];
  for (int s = 0; s < Sums; ++s) sums[s] = s + threadIdx.x;
#pragma unroll 1
  for (int i = 0; i < steps; ++i) {
#pragma unroll
    for (int s = 0; s < Sums; ++s) sums[s] = fmaf(sums[s], 0.5f, sums[(s + 1) % Sums]);
  }
  float total = 0;
  for (const float sum : sums) total += sum;
  out[thread_index()] = total;
}

__global__ void wide_products(unsigned long long* out, int steps, unsigned factor) {
  unsigned long long a = threadIdx.x, b = blockIdx.x;
#pragma unroll 8
  for (int i = 0; i < steps; ++i) {
    a = (a & ~0U) * factor + b;
    b = (b & ~0U) * factor + a;
  }
  out[thread_index()] = a ^ b;
}

void cases() {
  const Words big = floats(4 * mega), huge = floats(24 * mega);
  for (const int waves : {1, 4}) {
    const Shape shape{dim3(sms * 8 * waves), 256};
    const int steps = 2048 / waves;
    kernel("heavy/first-quarter"s / waves, heavy_blocks, shape, big, Heavy::first_quarter, steps);
    kernel("heavy/every-fourth"s / waves, heavy_blocks, shape, big, Heavy::every_fourth, steps);
    kernel("heavy/at-random"s / waves, heavy_blocks, shape, big, Heavy::at_random, steps);
    kernel("heavy/rising"s / waves, heavy_blocks, shape, big, Heavy::rising, steps);
    kernel("heavy/falling"s / waves, heavy_blocks, shape, big, Heavy::falling, steps);
    kernel("heavy/first-warp"s / waves, heavy_blocks, shape, big, Heavy::first_warp, steps);
  }
  kernel("until-large/float", until_large<float>, {sms * 8, 256}, big, 0.5, 256);
  kernel("until-large/double", until_large<double>, {sms * 8, 256}, big, 0.5, 256);
  for (const int block : {256, 1024}) {
    for (const int on_each : {1024, 2048}) {
      const Shape shape{dim3(sms * on_each / block), dim3(block)};
      kernel("phases/barriers"s / block / on_each, phases<true>, shape, big, big, 12, 16);
      kernel("phases/free"s / block / on_each, phases<false>, shape, big, big, 12, 16);
    }
  }
  kernel("phases/barriers/dram", phases<true>, {sms * 8, 256}, huge, big, 64, 8);
  kernel("phases/barriers/alone", phases<true>, {sms, 256}, big, big, 48, 32);
  kernel("ahead/0", copies_ahead<0>, {sms, 256}, huge, big, 128, 32);
  kernel("ahead/2", copies_ahead<2>, {sms, 256}, huge, big, 128, 32);
  for (const int stride : {1, 8, 32}) {
    kernel("one-sm/load"s / stride, strided_loop, {1, 1024}, big, big, 64, stride, false);
    kernel("one-sm/store"s / stride, strided_loop, {1, 1024}, big, big, 64, stride, true);
  }
  for (const int stride : {1, 2, 8, 32})
    kernel("in-place"s / stride, update_in_place, threads(mega), floats(stride * mega), stride);
  kernel("in-place/dram", update_in_place, threads(16 * mega), huge, 1);
  kernel("spills/32", spills<32>, {sms * 8, 256}, big, 32);
  kernel("spills/64", spills<64>, {sms * 8, 256}, big, 16);
  kernel("rate/wide-products", wide_products, {sms * 4, 256}, big, 512, 12345);
}
