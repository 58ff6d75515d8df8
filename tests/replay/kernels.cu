// Small kernels whose results are easy to work out by hand. The program's argument names one.
// The tests find lines by the words in their comments.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#include <cstring>

constexpr int n = 1000;

__global__ void count(float* in) { in[blockIdx.x * 100 + threadIdx.x] = threadIdx.x; }  // counts

__global__ void dot(const float* in, float* out, int length) {
  float sum = 0;
  for (int j = 0; j < length; ++j) sum += in[j] * 2.5F;  // adds
  out[0] = sum / 4;                                      // divides
}

// Each block adds up 64 elements, but the sum of its second warp is lost.
__global__ void reduce(const float* in, float* out) {
  __shared__ float sums[2];
  float value = in[blockIdx.x * 64 + threadIdx.x];
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_down_sync(0xffffffff, value, distance);  // shuffles
  }
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = value;  // shares
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(out, sums[0]);
}

__global__ void exponentials(float* in) {
  in[threadIdx.x] = expf(in[threadIdx.x]);  // overflows
}

__global__ void normalize(const float* in, float* out) {
  const float share = in[threadIdx.x] / in[99];  // makes a NaN
  out[threadIdx.x] = share + 1;
}

__device__ __noinline__ int triangle(int side) { return side == 0 ? 0 : side + triangle(side - 1); }

__global__ void call(const float* in, int* whole) {
  whole[threadIdx.x] = triangle(in[threadIdx.x]);
}

__global__ void clip(const float* in, float* out) {
  const float value = in[threadIdx.x];
  out[threadIdx.x] = value > 50 ? value / 2 : value;
}

__global__ void stage(const float4* in, __half* narrow) {
  __shared__ float4 tile[32];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], sizeof(float4));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  narrow[threadIdx.x] = __float2half(tile[31 - threadIdx.x].z);
}

// Lane t reads every 8th float, and writes every 2nd word of shared memory.
__global__ void stride(const float* in, float* out) {
  __shared__ float tile[64];
  tile[2 * threadIdx.x] = in[8 * threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[2 * (31 - threadIdx.x)];  // </script><script>alert(1)</script> @SCRIPT@
}

// Only block 77 lacks the barrier, and only after a long loop.
__global__ void race(const float* in, float* out, int length) {
  __shared__ float staged[64];
  float sum = 0;
  for (int j = 0; j < length; ++j) sum += in[(threadIdx.x + j) % n];
  staged[threadIdx.x] = sum;  // writes
  if (blockIdx.x != 77) __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = staged[63];  // reads
}

int main(int, char** arguments) {
  const auto is = [&](const char* name) { return std::strcmp(arguments[1], name) == 0; };
  float* numbers = nullptr;
  float* results = nullptr;
  cudaMalloc(&numbers, n * sizeof(float));
  cudaMalloc(&results, n * sizeof(float));
  cudaMemset(results, 0, n * sizeof(float));  // clears
  count<<<10, 100>>>(numbers);

  if (is("dot")) dot<<<1, 1>>>(numbers, results, n);
  if (is("reduce")) reduce<<<3, 64>>>(numbers, results);
  if (is("nan")) exponentials<<<1, 100>>>(numbers);
  if (is("nan")) normalize<<<1, 100>>>(numbers, results);
  if (is("clip")) clip<<<1, 100>>>(numbers, results);
  if (is("call")) call<<<1, 8>>>(numbers, reinterpret_cast<int*>(results));
  if (is("stage"))
    stage<<<1, 32>>>(reinterpret_cast<float4*>(numbers), reinterpret_cast<__half*>(results));
  if (is("stride")) stride<<<1, 32>>>(numbers, results);
  if (is("overrun")) stride<<<1, 32>>>(numbers + 800, results);
  if (is("race")) race<<<100, 64>>>(numbers, results, 3000);
  if (is("long")) dot<<<400, 1>>>(numbers, results, n);
  cudaDeviceSynchronize();
  cudaFree(numbers);
  cudaFree(results);
}
