// The highest value so far: first along the lanes of a warp, and then from block to block.
#include <cstdio>

#include "course/cuda_check.hpp"

constexpr unsigned all_lanes = 0xffffffff;

__global__ void along_a_warp(const int* values) {
  const int lane = threadIdx.x % 32;
  int highest = values[lane];
  for (int distance = 1; distance < 32; distance *= 2) {
    const int below = __shfl_up_sync(all_lanes, highest, distance);
    if (lane >= distance) highest = max(highest, below);
  }

  const int of_all = __shfl_sync(all_lanes, highest, 31);

  const unsigned holders = __ballot_sync(all_lanes, values[lane] == of_all);
  const int first_holder = __ffs(holders) - 1;

  if (lane < 8) printf("lane %d: value %d, highest so far %d\n", lane, values[lane], highest);
  if (lane == 0) printf("the warp's highest is %d, first in lane %d\n", of_all, first_holder);
}

struct alignas(8) Message {
  int ready;
  int value;
};

__device__ void send(Message* slot, Message message) {
  __nv_atomic_store(slot, &message, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
}

__device__ int receive(Message* slot) {
  Message message;
  do {
    __nv_atomic_load(slot, &message, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  } while (!message.ready);
  return message.value;
}

// Each block has one thread, and takes one value. The slots and the counter start as zeros.
__global__ void from_block_to_block(const int* values, Message* slots, int* next_ticket) {
  const int ticket = atomicAdd(next_ticket, 1);
  int highest = values[ticket];
  if (ticket > 0) highest = max(highest, receive(&slots[ticket - 1]));
  send(&slots[ticket], {1, highest});
  if (ticket == gridDim.x - 1) printf("the last block heard of %d\n", highest);
}

int main() {
  constexpr int blocks = 8;
  const int values[32] = {3, 1, 4, 1, 5, 9, 2, 6};
  int* device_values = nullptr;
  Message* slots = nullptr;
  int* next_ticket = nullptr;
  CUDA_CHECK(cudaMalloc(&device_values, sizeof values));
  CUDA_CHECK(cudaMalloc(&slots, blocks * sizeof(Message)));
  CUDA_CHECK(cudaMalloc(&next_ticket, sizeof(int)));
  CUDA_CHECK(cudaMemcpy(device_values, values, sizeof values, cudaMemcpyHostToDevice));

  along_a_warp<<<1, 32>>>(device_values);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(cudaMemsetAsync(slots, 0, blocks * sizeof(Message)));
  CUDA_CHECK(cudaMemsetAsync(next_ticket, 0, sizeof(int)));
  from_block_to_block<<<blocks, 1>>>(device_values, slots, next_ticket);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());

  CUDA_CHECK(cudaFree(device_values));
  CUDA_CHECK(cudaFree(slots));
  CUDA_CHECK(cudaFree(next_ticket));
}
