// One wgmma. A is K-major, and its element (m, k) is m + k. B is MN-major, and (k, n) is n + 1.
#include <cuda_fp16.h>

#include <cstdint>

__device__ std::uint64_t describe(const __half* tile, std::uint64_t leading, std::uint64_t stride) {
  return __cvta_generic_to_shared(tile) % 0x40000 / 16 | leading / 16 << 16 | stride / 16 << 32;
}

__global__ void multiply(float* out) {
  __shared__ __align__(128) __half a[64 * 16];
  __shared__ __align__(128) __half b[16 * 8];
  const int thread = threadIdx.x;
  for (int i = thread; i < 64 * 16; i += 128) a[i] = i / 8 % 64 + i / 512 * 8 + i % 8;  // fills a
  b[thread] = thread % 8 + 1;                                                           // fills b
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  float d[4];
  asm volatile(
      "wgmma.fence.sync.aligned;"
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 0, 1, 1, 0, 1;"
      "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
      : "=f"(d[0]), "=f"(d[1]), "=f"(d[2]), "=f"(d[3])
      : "l"(describe(a, 1024, 128)), "l"(describe(b, 128, 128))
      : "memory");
  for (int i = 0; i < 4; ++i)
    out[(thread / 32 * 16 + i / 2 * 8 + thread % 32 / 4) * 8 + thread % 4 * 2 + i % 2] = d[i];
}

int main() {
  float* out = nullptr;
  cudaMalloc(&out, 64 * 8 * sizeof(float));
  multiply<<<1, 128>>>(out);
  cudaFree(out);
}
