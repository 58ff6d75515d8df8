// What waits for what. Most cases write 1 to data[0] late, and copy that to data[1]: a GPU leaves 0
// there if the copy does not wait.
#pragma once

#include "case.cuh"

KERNEL_CASE(null_stream_is_in_order, 1, 1) {
  set_late<<<1, 1>>>(data, 1);
  copy<<<1, 1>>>(data + 1, data);
}

KERNEL_CASE(block_shares_null_stream, 1, 64) {
  if (threadIdx.x == 0) set_late<<<1, 1>>>(data, 1);
  __syncthreads();
  if (threadIdx.x == 32) copy<<<1, 1>>>(data + 1, data);
}

__global__ void increment_slowly(int* total) {
  const int before = *static_cast<volatile int*>(total);
  __nanosleep(50000);
  *total = before + 1;
}

KERNEL_CASE(children_of_one_block_take_turns, 1, 64) { increment_slowly<<<1, 1>>>(data); }
KERNEL_CASE(children_of_two_blocks_overlap, 2, 1) {
  if (blockIdx.x == 0) set_late<<<1, 1>>>(data, 1);
  if (blockIdx.x == 1) copy<<<1, 1>>>(data + 1, data);
}

KERNEL_CASE(named_stream_is_in_order, 1, 1) {
  const cudaStream_t stream = new_stream();
  set_late<<<1, 1, 0, stream>>>(data, 1);
  copy<<<1, 1, 0, stream>>>(data + 1, data);
  cudaStreamDestroy(stream);
}

KERNEL_CASE(named_streams_overlap, 1, 1) {
  set_late<<<1, 1, 0, new_stream()>>>(data, 1);
  copy<<<1, 1, 0, new_stream()>>>(data + 1, data);
}

KERNEL_CASE(null_stream_overlaps_named, 1, 1) {
  set_late<<<1, 1, 0, new_stream()>>>(data, 1);
  copy<<<1, 1>>>(data + 1, data);
}

KERNEL_CASE(per_thread_stream_is_in_order, 1, 1) {
  set_late<<<1, 1, 0, cudaStreamPerThread>>>(data, 1);
  copy<<<1, 1, 0, cudaStreamPerThread>>>(data + 1, data);
}

KERNEL_CASE(per_thread_streams_of_two_threads, 1, 64) {
  if (threadIdx.x == 0) set_late<<<1, 1, 0, cudaStreamPerThread>>>(data, 1);
  __syncthreads();
  if (threadIdx.x == 32) copy<<<1, 1, 0, cudaStreamPerThread>>>(data + 1, data);
}

KERNEL_CASE(per_thread_stream_and_null_stream, 1, 1) {
  set_late<<<1, 1, 0, cudaStreamPerThread>>>(data, 1);
  copy<<<1, 1>>>(data + 1, data);
}

KERNEL_CASE(legacy_stream_and_null_stream, 1, 1) {
  set_late<<<1, 1, 0, cudaStreamLegacy>>>(data, 1);
  copy<<<1, 1>>>(data + 1, data);
}

KERNEL_CASE(fire_and_forget_launches_overlap, 1, 1) {
  set_late<<<1, 1, 0, cudaStreamFireAndForget>>>(data, 1);
  copy<<<1, 1, 0, cudaStreamFireAndForget>>>(data + 1, data);
}

KERNEL_CASE(event_orders_streams, 1, 1) {
  const cudaStream_t first = new_stream(), second = new_stream();
  const cudaEvent_t event = new_event();
  set_late<<<1, 1, 0, first>>>(data, 1);
  cudaEventRecord(event, first);
  cudaStreamWaitEvent(second, event, 0);
  copy<<<1, 1, 0, second>>>(data + 1, data);
  cudaEventDestroy(event);
}

KERNEL_CASE(event_recorded_too_early, 1, 1) {
  const cudaStream_t first = new_stream(), second = new_stream();
  const cudaEvent_t event = new_event();
  cudaEventRecord(event, first);
  set_late<<<1, 1, 0, first>>>(data, 1);
  cudaStreamWaitEvent(second, event, 0);
  copy<<<1, 1, 0, second>>>(data + 1, data);
}

KERNEL_CASE(tail_waits_for_parent, 2, 1) {
  if (blockIdx.x == 0) copy<<<1, 1, 0, cudaStreamTailLaunch>>>(data + 1, data);
  dawdle();
  if (blockIdx.x == 1) data[0] = 1;
}

KERNEL_CASE(tail_waits_for_later_children, 1, 1) {
  copy<<<1, 1, 0, cudaStreamTailLaunch>>>(data + 1, data);
  copy<<<1, 1, 0, cudaStreamTailLaunch>>>(data + 3, data + 2);
  set_late<<<1, 1>>>(data, 1);
  set_late<<<1, 1, 0, cudaStreamFireAndForget>>>(data + 2, 2);
}

__global__ void set_in_child(int* to, cudaStream_t stream) { set_late<<<1, 1, 0, stream>>>(to, 1); }

KERNEL_CASE(tails_wait_for_earlier_tails, 1, 1) {
  set_in_child<<<1, 1, 0, cudaStreamTailLaunch>>>(data, cudaStreamTailLaunch);
  copy<<<1, 1, 0, cudaStreamTailLaunch>>>(data + 1, data);
}

KERNEL_CASE(tails_of_two_blocks_take_turns, 8, 1) {
  increment_slowly<<<1, 1, 0, cudaStreamTailLaunch>>>(data);
}

KERNEL_CASE(stream_waits_for_grandchildren, 1, 1) {
  set_in_child<<<1, 1>>>(data, cudaStreamFireAndForget);
  copy<<<1, 1>>>(data + 1, data);
  set_in_child<<<1, 1>>>(data + 2, cudaStreamTailLaunch);
  copy<<<1, 1>>>(data + 3, data + 2);
}

KERNEL_CASE(grandchild_overlaps_other_stream, 1, 1) {
  set_in_child<<<1, 1, 0, new_stream()>>>(data, cudaStreamTailLaunch);
  copy<<<1, 1>>>(data + 1, data);
}

HOST_CASE(host_stream_waits_for_children) {
  set_in_child<<<1, 1>>>(data, cudaStreamFireAndForget);
  copy<<<1, 1>>>(data + 1, data);
}

HOST_CASE(host_streams_overlap_children) {
  cudaStream_t first = nullptr, second = nullptr;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  copy<<<1, 1>>>(data + 1, data);
  set_in_child<<<1, 1, 0, first>>>(data, cudaStreamFireAndForget);
  copy<<<1, 1, 0, second>>>(data + 1, data);
  cudaStreamDestroy(first);
  cudaStreamDestroy(second);
}

KERNEL_CASE(child_sees_what_came_before, 1, 64) {
  if (threadIdx.x == 32) {
    dawdle();
    data[0] = 1;
  }
  __syncthreads();
  if (threadIdx.x == 0) copy<<<1, 1>>>(data + 1, data);
}

KERNEL_CASE(launch_without_barrier, 1, 64) {
  if (threadIdx.x == 32) {
    dawdle();
    data[0] = 1;
  }
  if (threadIdx.x == 0) copy<<<1, 1>>>(data + 1, data);
}

KERNEL_CASE(launch_without_waiting_for_other_block, 2, 1) {
  if (blockIdx.x == 0) {
    dawdle();
    data[0] = 1;
  }
  __syncthreads();
  if (blockIdx.x == 1) copy<<<1, 1>>>(data + 1, data);
}

KERNEL_CASE(last_block_launches, 4, 1) {
  if (blockIdx.x == 0) {
    dawdle();
    data[0] = 1;
  }
  __threadfence();
  if (atomicAdd(data + 2, 1) == 3) copy<<<1, 1>>>(data + 1, data);
}

KERNEL_CASE(last_block_launches_without_fence, 4, 1) {
  if (blockIdx.x == 0) {
    dawdle();
    data[0] = 1;
  }
  if (atomicAdd(data + 2, 1) == 3) copy<<<1, 1>>>(data + 1, data);
}

KERNEL_CASE(ticket_comes_before_the_data, 4, 1) {
  if (atomicAdd(data + 2, 1) == 3) copy<<<1, 1>>>(data + 1, data);
  if (blockIdx.x == 0) {
    dawdle();
    data[0] = 1;
  }
}

KERNEL_CASE(parent_reads_result, 1, 1) {
  set_late<<<1, 1>>>(data, 1);
  __syncthreads();
  data[1] = data[0];
}

KERNEL_CASE(parent_overwrites_input, 1, 1) {
  data[0] = 1;
  copy_late<<<1, 1>>>(data + 1, data);
  data[0] = 2;
}

KERNEL_CASE(parent_and_children_add_atomically, 2, 32) {
  count<<<1, 2, 0, cudaStreamFireAndForget>>>(data);
  atomicAdd(data, 1);
}

KERNEL_CASE(children_set_one_flag, 2, 2) { set<<<1, 1, 0, cudaStreamFireAndForget>>>(data, 1); }

KERNEL_CASE(copies_are_in_stream_order, 1, 1) {
  set_late<<<1, 1>>>(data, 1);
  cudaMemcpyAsync(data + 1, data, sizeof(int), cudaMemcpyDeviceToDevice);
  set_late<<<1, 1>>>(data + 2, 2);
  copy<<<1, 1>>>(data + 3, data + 2);
  cudaMemsetAsync(data + 2, 0, sizeof(int));
}

KERNEL_CASE(copy_overlaps_other_stream, 1, 1) {
  set_late<<<1, 1>>>(data, 1);
  cudaMemcpyAsync(data + 1, data, sizeof(int), cudaMemcpyDeviceToDevice, new_stream());
}

KERNEL_CASE(parent_waits_for_flag, 1, 1) {
  set<<<1, 1>>>(data, 1);
  for (int turn = 0; turn < 1000 && atomicAdd(data, 0) == 0; ++turn) __nanosleep(100000);
  data[1] = atomicAdd(data, 0);
}

KERNEL_CASE(parent_spins_until_child_runs, 1, 1) {
  count<<<1, 1>>>(data);
  while (atomicAdd(data, 0) == 0) {
  }
}

__device__ cudaStream_t new_blocking_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamDefault);
  return stream;
}

KERNEL_CASE(null_stream_after_blocking_stream, 1, 1) {
  set_late<<<1, 1, 0, new_blocking_stream()>>>(data, 1);
  copy<<<1, 1>>>(data + 1, data);
}

KERNEL_CASE(blocking_stream_after_null_stream, 1, 1) {
  const cudaStream_t stream = new_blocking_stream();
  set_late<<<1, 1>>>(data, 1);
  copy<<<1, 1, 0, stream>>>(data + 1, data);
}

KERNEL_CASE(threads_launch_in_any_order, 1, 64) {
  if (threadIdx.x == 0) {
    dawdle();
    set<<<1, 1>>>(data, 1);
  }
  if (threadIdx.x == 32) copy<<<1, 1>>>(data + 1, data);
}

KERNEL_CASE(each_thread_has_its_own_child, 2, 64) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  data[1000 + index] = index;
  copy<<<1, 1, 0, cudaStreamFireAndForget>>>(data + index, data + 1000 + index);
}

KERNEL_CASE(warp_syncs_before_launch, 1, 32) {
  data[8 + threadIdx.x] = threadIdx.x;
  __syncwarp();
  if (threadIdx.x == 0) copy<<<1, 1>>>(data, data + 39);
}

__global__ void set_byte(char* to) { *to = 1; }
KERNEL_CASE(children_write_adjacent_bytes, 1, 4) {
  set_byte<<<1, 1, 0, cudaStreamFireAndForget>>>(reinterpret_cast<char*>(data) + threadIdx.x);
}

KERNEL_CASE(children_write_different_values, 1, 2) {
  set<<<1, 1, 0, cudaStreamFireAndForget>>>(data + 8, threadIdx.x + 1);
}

__global__ void increment_under_lock(int* data) {
  while (atomicCAS(data + 1, 0, 1) != 0) {
  }
  __threadfence();
  ++data[0];
  __threadfence();
  atomicExch(data + 1, 0);
}
KERNEL_CASE(children_share_a_lock, 1, 8) {
  increment_under_lock<<<1, 1, 0, cudaStreamFireAndForget>>>(data);
}

__global__ void copy_in_grandchild(int* data) { copy_late<<<1, 1>>>(data + 1, data); }
KERNEL_CASE(grandchild_sees_what_came_before, 1, 1) {
  data[0] = 1;
  copy_in_grandchild<<<1, 1>>>(data);
}
KERNEL_CASE(grandparent_overwrites_input, 1, 1) {
  data[0] = 1;
  copy_in_grandchild<<<1, 1>>>(data);
  data[0] = 2;
}

__managed__ int shared_with_host;
__global__ void set_variable() {
  dawdle();
  shared_with_host = 1;
}
__global__ void set_variable_in_child() { set_variable<<<1, 1>>>(); }

HOST_CASE(host_waits_for_childs_result) {
  set_variable_in_child<<<1, 1>>>();
  cudaDeviceSynchronize();
  std::printf("%d\n", shared_with_host);
}
HOST_CASE(host_reads_childs_result_early) {
  set_variable_in_child<<<1, 1>>>();
  std::printf("%d\n", shared_with_host);
}
