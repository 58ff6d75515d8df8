// Uses each part of the toolkit that is only headers. With an argument, one state is missing.
#include <cuda_profiler_api.h>
#include <curand_kernel.h>
#include <nvToolsExt.h>
#include <nvtx3/nvToolsExt.h>

#include <cstdio>

using Philox = curandStatePhilox4_32_10_t;

__global__ void draw(Philox* states, unsigned* numbers) {
  curand_init(0, threadIdx.x, 0, &states[threadIdx.x]);
  numbers[threadIdx.x] = curand(&states[threadIdx.x]);
}

int main(int argument_count, char**) {
  Philox* states = nullptr;
  unsigned* numbers = nullptr;
  cudaMalloc(&states, (argument_count > 1 ? 3 : 4) * sizeof(Philox));
  cudaMallocManaged(&numbers, 4 * sizeof(unsigned));
  cudaProfilerStart();
  nvtxRangePushA("draw");
  draw<<<1, 4>>>(states, numbers);
  cudaDeviceSynchronize();
  nvtxRangePop();
  cudaProfilerStop();
  std::printf("%08x\n", numbers[0]);
  cudaFree(states);
  cudaFree(numbers);
}
