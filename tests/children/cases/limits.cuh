// The limits on a launch's shape, and on how many launches may be pending.
#pragma once

#include "case.cuh"

__global__ void __launch_bounds__(64) bounded() {}
__global__ void opted_in() {}

__global__ void launch_shapes(int zero) {
  SHOW_LAUNCH(nothing<<<zero, 1>>>());
  SHOW_LAUNCH(nothing<<<1, zero>>>());
  SHOW_LAUNCH(nothing<<<1, 1024>>>());
  SHOW_LAUNCH(nothing<<<1, 1025>>>());
  SHOW_LAUNCH(nothing<<<1, dim3(32, 33)>>>());
  SHOW_LAUNCH(nothing<<<1, dim3(1, 1, 64)>>>());
  SHOW_LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
  SHOW_LAUNCH(nothing<<<dim3(1, 65535), 1>>>());
  SHOW_LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
  SHOW_LAUNCH(nothing<<<zero - 1, 1>>>());
  SHOW_LAUNCH(nothing<<<1, 1, 49152>>>());
  SHOW_LAUNCH(nothing<<<1, 1, 49153>>>());
  SHOW_LAUNCH(opted_in<<<1, 1, 60000>>>());
  SHOW_LAUNCH(nothing<<<1, 1, 300000>>>());
}

HOST_CASE(shapes) {
  cudaFuncSetAttribute(opted_in, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000);
  launch_shapes<<<1, 1>>>(0);
}

KERNEL_CASE(launch_bounds, 1, 1) {
  SHOW_LAUNCH(bounded<<<1, 64>>>());
  SHOW_LAUNCH(bounded<<<1, 65>>>());
}

/// Leaves the number that ran, the number that failed, the first that failed and its error.
__global__ void launch_many(int* data, int launches, cudaStream_t stream) {
  for (int index = 0; index < launches; ++index) {
    count<<<1, 1, 0, stream>>>(data);
    const cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess || data[1]++ != 0) continue;
    data[2] = index;
    data[3] = error;
  }
}

HOST_CASE(pending_tails) { launch_many<<<1, 1>>>(data, 2100, cudaStreamTailLaunch); }
HOST_CASE(pending_in_null_stream) { launch_many<<<1, 1>>>(data, 3000, nullptr); }
HOST_CASE(pending_forgotten) { launch_many<<<1, 1>>>(data, 3000, cudaStreamFireAndForget); }
HOST_CASE(pending_limit_raised) {
  cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 3000);
  launch_many<<<1, 1>>>(data, 3100, cudaStreamTailLaunch);
}
HOST_CASE(pending_limit_lowered) {
  cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 10);
  launch_many<<<1, 1>>>(data, 2100, cudaStreamTailLaunch);
}
HOST_CASE(pending_count_restarts) {
  for (int round = 0; round < 3; ++round) launch_many<<<1, 1>>>(data, 2000, nullptr);
}
HOST_CASE(pending_in_children) { launch_many<<<3, 1>>>(data, 1000, nullptr); }
KERNEL_CASE(pending_children_in_turn, 1, 1) {
  for (int round = 0; round < 3; ++round) launch_many<<<1, 1>>>(data, 1000, nullptr);
}
KERNEL_CASE(pending_from_each_thread, 32, 128) { count<<<1, 1>>>(data); }
KERNEL_CASE(pending_from_each_block, 20000, 1) { count<<<1, 1>>>(data); }
KERNEL_CASE(pending_copies, 1, 1) {
  for (int index = 0; index < 3000; ++index) data[1] += cudaMemsetAsync(data, 0, 4) != cudaSuccess;
}

/// Leaves the depth that it reached, and the error that stopped it.
__global__ void descend(int* data, int depth, int deepest, cudaStream_t stream) {
  data[0] = depth;
  if (depth == deepest) return;
  descend<<<1, 1, 0, stream>>>(data, depth + 1, deepest, stream);
  if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) data[1] = error;
}

HOST_CASE(nesting_100_deep) { descend<<<1, 1>>>(data, 0, 100, nullptr); }
HOST_CASE(nesting_too_deep) { descend<<<1, 1>>>(data, 0, 5000, nullptr); }
HOST_CASE(forgetting_5000_deep) { descend<<<1, 1>>>(data, 0, 5000, cudaStreamFireAndForget); }
HOST_CASE(tails_5000_deep) { descend<<<1, 1>>>(data, 0, 5000, cudaStreamTailLaunch); }

__global__ void iterate(int* data, int rounds) {
  if (rounds == 0) return;
  count<<<1, 1>>>(data);
  iterate<<<1, 1, 0, cudaStreamTailLaunch>>>(data, rounds - 1);
}
HOST_CASE(tail_loop_with_children) { iterate<<<1, 1>>>(data, 5000); }

__global__ void split(int* data, int levels) {
  atomicAdd(data, 1);
  if (levels == 0) return;
  for (int half = 0; half < 2; ++half) split<<<1, 1>>>(data, levels - 1);
}
HOST_CASE(tree_of_8191) { split<<<1, 1>>>(data, 12); }

__global__ void split_at_once(int* data, int levels) {
  atomicAdd(data, 1);
  if (levels == 0) return;
  for (int half = 0; half < 2; ++half)
    split_at_once<<<1, 1, 0, cudaStreamFireAndForget>>>(data, levels - 1);
}
HOST_CASE(forgotten_tree_of_8191) { split_at_once<<<1, 1>>>(data, 12); }

__global__ void recurse(int* data) {
  atomicAdd(data, 1);
  recurse<<<1, 1>>>(data);
}
HOST_CASE(endless_recursion) { recurse<<<1, 1>>>(data); }

__global__ void recurse_twice() {
  for (int half = 0; half < 2; ++half) recurse_twice<<<1, 1>>>();
}
HOST_CASE(endless_branching) { recurse_twice<<<1, 1>>>(); }

__global__ void repeat(int* data, int round) {
  *data = round;
  if (threadIdx.x == 0) repeat<<<1, 1, 0, cudaStreamTailLaunch>>>(data, round + 1);
}
HOST_CASE(endless_tails) { repeat<<<1, 1>>>(data, 0); }

__global__ void launch_with_shared(int bytes) {
  opted_in<<<1, 1, bytes>>>();
  printf("%d: %d\n", bytes, int(cudaGetLastError()));
}

HOST_CASE(shared_memory_after_opting_in) {
  cudaFuncSetAttribute(opted_in, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000);
  for (const int bytes : {60001, 60032, 60033, 60160, 60161, 61441, 100000, 232448, 232449}) {
    launch_with_shared<<<1, 1>>>(bytes);
  }
}

__global__ void __maxnreg__(128) hungry(float* data) {
  float values[100];
#pragma unroll
  for (int index = 0; index < 100; ++index)
    values[index] = static_cast<volatile float*>(data)[index];
#pragma unroll
  for (int index = 0; index < 100; ++index) {
    if (data[200] != 0) static_cast<volatile float*>(data)[index] = values[index];
  }
}

KERNEL_CASE(too_many_registers, 1, 1) {
  SHOW_LAUNCH(hungry<<<1, 512>>>(reinterpret_cast<float*>(data)));
  SHOW_LAUNCH(hungry<<<1, 1024>>>(reinterpret_cast<float*>(data)));
}
