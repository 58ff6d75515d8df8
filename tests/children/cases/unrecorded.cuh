// Cases about the simulator's own limits, and mistakes for which a GPU has nothing to show.
#pragma once

#include "case.cuh"

KERNEL_CASE(memset_in_three_dimensions, 1, 1) {
  cudaMemset3DAsync(cudaPitchedPtr{data, 4, 4, 1}, 0, cudaExtent{4, 1, 1});
}

__global__ void count_down(int* data, int left) {
  if (left == 0) return;
  ++*data;
  count_down<<<1, 1, 0, cudaStreamTailLaunch>>>(data, left);  // forgets to count
}
HOST_CASE(tails_with_the_same_arguments) { count_down<<<1, 1>>>(data, 5); }

__global__ void count_in_memory(int* data) {
  if (++*data < 5) count_in_memory<<<1, 1, 0, cudaStreamTailLaunch>>>(data);
}
HOST_CASE(tails_that_memory_ends) { count_in_memory<<<1, 1>>>(data); }

__global__ void spread() { spread<<<1, 64, 0, cudaStreamFireAndForget>>>(); }
HOST_CASE(endless_spreading) { spread<<<1, 64>>>(); }

struct Span {
  int* data;
  int size;
  int stride;
};
__global__ void use_stride(Span span) { span.data[0] = span.size * span.stride; }

KERNEL_CASE(member_never_set, 1, 1) {
  Span span;
  span.data = data;
  span.size = 1;
  use_stride<<<1, 1>>>(span);
}

__global__ void take_bits(int* data, double real, unsigned long long bits) {
  *data = real > 0 && bits != 0;
}
KERNEL_CASE(numbers_that_look_like_pointers, 1, 1) {
  take_bits<<<1, 1>>>(data, 1.5e-150, 0x1234567890abcdef);
}
