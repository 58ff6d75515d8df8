// Features of C++ and CUDA whose debug information is unusual.
#include <cooperative_groups.h>

enum class Mode : char { slow = -1, fast };
struct Figure {
  __device__ virtual float area() const = 0;
};
struct Square : Figure {
  float side;
  __device__ explicit Square(float length) : side(length) {}
  __device__ float area() const override { return side * side; }
};
__managed__ int flag = 3;

extern "C" __global__ void features(float* out, Mode mode) {
  auto tile = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
  float sum = threadIdx.x;
  for (int offset = 16; offset > 0; offset /= 2) sum += tile.shfl_down(sum, offset);
  auto times = [&](int factor) {
    float product = factor * sum;
    return product;
  };
  const Square square(3);
  const Figure* figure = &square;
  float root = sqrtf(5.0f - threadIdx.x);
  out[threadIdx.x] = times(2) + figure->area() + flag + static_cast<int>(mode) + (root > 1);
}

int main() {
  float* out;
  cudaMallocManaged(&out, 32 * sizeof(float));
  features<<<1, 32>>>(out, Mode::slow);
  cudaDeviceSynchronize();
  out[1] = 5;
  features<<<1, 32>>>(out, Mode::fast);
  cudaDeviceSynchronize();
  cudaFree(out);
}
