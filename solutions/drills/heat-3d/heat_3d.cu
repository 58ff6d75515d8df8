// Drill heat-3d: one step of heat flow.
#include "course/cuda_check.hpp"

constexpr int block_width = 32;
constexpr int block_height = 8;
constexpr int planes_per_block = 16;

// A thread walks through the planes, so a cell that it loads as `after` serves twice more.
__global__ void heat_kernel(const float* in, float* out, int depth, int height, int width,
                            float rate) {
  const int x = blockIdx.x * block_width + threadIdx.x;
  const int y = blockIdx.y * block_height + threadIdx.y;
  if (x >= width || y >= height) return;
  const bool is_at_side = x == 0 || x == width - 1 || y == 0 || y == height - 1;
  const int first = blockIdx.z * planes_per_block;
  const int end = min(first + planes_per_block, depth);
  const int plane = height * width;

  size_t i = static_cast<size_t>(first) * plane + y * width + x;
  float here = in[i];
  float before = first > 0 ? in[i - plane] : here;
  for (int z = first; z < end; ++z, i += plane) {
    const float after = z < depth - 1 ? in[i + plane] : here;
    if (is_at_side || z == 0 || z == depth - 1) {
      out[i] = here;
    } else {
      const float around = before + after + in[i - width] + in[i + width] + in[i - 1] + in[i + 1];
      out[i] = here + rate * (around - 6.0f * here);
    }
    before = here;
    here = after;
  }
}

int blocks_for(int cells, int per_block) { return (cells + per_block - 1) / per_block; }

void heat_step(const float* in, float* out, int depth, int height, int width, float rate) {
  const dim3 blocks(blocks_for(width, block_width), blocks_for(height, block_height),
                    blocks_for(depth, planes_per_block));
  heat_kernel<<<blocks, dim3(block_width, block_height)>>>(in, out, depth, height, width, rate);
  CUDA_CHECK(cudaGetLastError());
}
