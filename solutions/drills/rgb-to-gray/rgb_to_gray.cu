// Drill rgb-to-gray: from colour to gray.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;

__device__ unsigned char gray_of(int red, int green, int blue) {
  return (77 * red + 150 * green + 29 * blue + 128) / 256;
}

// A thread takes a group of four pixels, which fill three words of rgb and one of gray.
__global__ void gray_kernel(const unsigned char* rgb, unsigned char* gray, int pixels) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int groups = pixels / 4;
  if (thread < groups) {
    const uchar4* const words = reinterpret_cast<const uchar4*>(rgb) + 3 * thread;
    const uchar4 a = words[0], b = words[1], c = words[2];
    reinterpret_cast<uchar4*>(gray)[thread] = {gray_of(a.x, a.y, a.z), gray_of(a.w, b.x, b.y),
                                               gray_of(b.z, b.w, c.x), gray_of(c.y, c.z, c.w)};
  }

  const size_t in_tail = 4 * groups + thread;
  if (in_tail < pixels) {
    const unsigned char* const bytes = rgb + 3 * in_tail;
    gray[in_tail] = gray_of(bytes[0], bytes[1], bytes[2]);
  }
}

void rgb_to_gray(const unsigned char* rgb, unsigned char* gray, int pixels) {
  const int blocks = pixels / (4 * threads_per_block) + 1;
  gray_kernel<<<blocks, threads_per_block>>>(rgb, gray, pixels);
  CUDA_CHECK(cudaGetLastError());
}
