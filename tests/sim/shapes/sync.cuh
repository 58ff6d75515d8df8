namespace barrier_in_both_arms {  // sync
__global__ void kernel(int* data) {
  __shared__ int tile[64];
  if (threadIdx.x < 32) {
    tile[threadIdx.x] = 1;
    if (!fixed) __syncthreads();  // here
    data[threadIdx.x + 64] = 1;
  } else {
    tile[threadIdx.x] = data[threadIdx.x];
    if (!fixed) __syncthreads();  // here
  }
  if (fixed) __syncthreads();
  data[threadIdx.x] = tile[63 - threadIdx.x];
}
PROGRAM { kernel<<<1, 64>>>(counting(96)); }
}  // namespace barrier_in_both_arms

namespace barrier_inside_reduction_step {  // sync
__global__ void kernel(int* data) {
  __shared__ int part[128];
  const unsigned t = threadIdx.x;
  part[t] = data[t];
  __syncthreads();
  for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) {
      part[t] += part[t + step];
      if (!fixed) __syncthreads();  // here
    }
    if (fixed) __syncthreads();
  }
  if (t == 0) data[0] = part[0];
}
PROGRAM { kernel<<<1, 128>>>(counting(128)); }
}  // namespace barrier_inside_reduction_step

namespace barrier_in_loop_of_uneven_length {  // sync
__global__ void kernel(const int* in, int* out, int n) {
  __shared__ int tile[64];
  int sum = 0;
  for (int i = threadIdx.x; i < (fixed ? 128 : n); i += 64) {
    tile[threadIdx.x] = i < n ? in[i] : 0;
    __syncthreads();  // here
    sum += tile[0];
    __syncthreads();  // here
  }
  tile[threadIdx.x] = sum;
  __syncthreads();  // here
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
PROGRAM { kernel<<<1, 64>>>(counting(100), unset(64), 100); }
}  // namespace barrier_in_loop_of_uneven_length

namespace barrier_in_function_that_some_call {  // sync
__device__ __noinline__ int exchange(int* tile, int value) {
  tile[threadIdx.x] = value;
  __syncthreads();  // here
  return tile[threadIdx.x ^ 1];
}
__global__ void kernel(int* data) {
  __shared__ int tile[64];
  int value = data[threadIdx.x];
  if (fixed || threadIdx.x < 20) value = exchange(tile, value);
  __syncthreads();  // here
  data[threadIdx.x] = value;
}
PROGRAM { kernel<<<1, 64>>>(counting(64)); }
}  // namespace barrier_in_function_that_some_call

namespace full_mask_inside_guard {  // sync
__global__ void kernel(const int* in, int* out, int n) {
  const int t = threadIdx.x;
  int sum = t < n ? in[t] : 0;
  if (fixed || t < n) {
    for (int step = 16; step > 0; step /= 2) {
      sum += __shfl_down_sync(whole_warp, sum, step);  // here
    }
  }
  if (t == 0) *out = sum;
}
PROGRAM {
  int* out = unset(1);
  kernel<<<1, 32>>>(counting(20), out, 20);
  EXPECT(fetch(out) == 190);
}
}  // namespace full_mask_inside_guard

namespace full_mask_then_barrier {  // sync
__global__ void kernel(int* data) {
  int value = data[threadIdx.x];
  if (threadIdx.x < 16) value = __shfl_xor_sync(fixed ? 0xffff : whole_warp, value, 1);  // here
  __syncthreads();
  data[threadIdx.x] = value;
}
PROGRAM { kernel<<<1, 64>>>(counting(64)); }
}  // namespace full_mask_then_barrier

namespace full_mask_in_a_branch {  // sync
__global__ void kernel(int* data) {
  int value = data[threadIdx.x];
  if (threadIdx.x < 16) value = __shfl_xor_sync(fixed ? 0xffff : whole_warp, value, 1);  // here
  data[threadIdx.x] = value;
}
PROGRAM { kernel<<<1, 32>>>(counting(32)); }
}  // namespace full_mask_in_a_branch

namespace ballot_inside_guard {  // sync
__global__ void kernel(const int* in, unsigned* out, int n) {
  const int t = threadIdx.x;
  unsigned odd = 0;
  if (fixed || t < n) odd = __ballot_sync(whole_warp, t < n && in[t] % 2 == 1);  // here
  out[t] = odd;
}
PROGRAM { kernel<<<1, 32>>>(counting(20), unset<unsigned>(32), 20); }
}  // namespace ballot_inside_guard

namespace mask_leaves_callers_out {  // sync
__global__ void kernel(int* data) {
  data[threadIdx.x] = __shfl_sync(fixed ? whole_warp : 0xffff, data[threadIdx.x], 0);  // here
}
PROGRAM { kernel<<<1, 32>>>(counting(32)); }
}  // namespace mask_leaves_callers_out

namespace shuffle_from_beyond_the_mask {  // sync
__global__ void kernel(const int* in, int* out, int n) {
  const int t = threadIdx.x;
  const unsigned mask = __ballot_sync(whole_warp, t < n);
  if (t >= n) return;
  int sum = in[t];
  for (int step = 16; step > 0; step /= 2) {
    const int other = __shfl_down_sync(mask, sum, step);  // here
    if (!fixed || t + step < n) sum += other;
  }
  if (t == 0) *out = sum;
}
PROGRAM {
  int* out = unset(1);
  kernel<<<1, 32>>>(counting(20), out, 20);
  EXPECT(fetch(out) == 190);
}
}  // namespace shuffle_from_beyond_the_mask

namespace lock_never_released {  // sync
__global__ void kernel(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) {  // here
  }
  atomicAdd(total, 1);
  if (fixed) atomicExch(lock, 0);
}
PROGRAM { kernel<<<2, 32>>>(zeros(1), zeros(1)); }
}  // namespace lock_never_released

namespace barrier_while_holding_a_lock {  // sync
__global__ void kernel(int* lock) {
  while (atomicCAS(lock, 0, 1) != 0) {  // here
  }
  if (!fixed) __syncthreads();  // here
  atomicExch(lock, 0);
}
PROGRAM { kernel<<<1, 64>>>(zeros(1)); }
}  // namespace barrier_while_holding_a_lock

namespace more_blocks_wait_than_fit {  // sync
__global__ void kernel(unsigned* arrived) {
  if (threadIdx.x == 0) {
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < gridDim.x) {  // here
    }
  }
  __syncthreads();
}
PROGRAM { kernel<<<fixed ? 4 : 5000, 256>>>(zeros<unsigned>(1)); }
}  // namespace more_blocks_wait_than_fit

namespace flag_that_nobody_sets {  // sync
__global__ void kernel(volatile int* flag) {
  if (threadIdx.x == (fixed ? 63 : 64)) *flag = 1;
  while (*flag == 0) {  // here
  }
}
PROGRAM { kernel<<<1, 64>>>(zeros(1)); }
}  // namespace flag_that_nobody_sets

namespace barrier_expects_too_many {  // sync
__global__ void kernel(int* data) {
  if (threadIdx.x < 64) asm volatile("bar.sync 1, %0;" ::"n"(fixed ? 64 : 96));  // here
  __syncthreads();                                                               // here
  data[threadIdx.x] = 1;
}
PROGRAM { kernel<<<1, 128>>>(unset(128)); }
}  // namespace barrier_expects_too_many

namespace barrier_under_a_uniform_condition {  // legal
__global__ void kernel(int* data) {
  __shared__ int tile[64];
  if (blockIdx.x % 2 == 0) {
    tile[threadIdx.x] = data[global_index()];
    __syncthreads();
    data[global_index()] = tile[63 - threadIdx.x];
  }
  while (__syncthreads_or(data[global_index()] > 0)) data[global_index()] /= 2;
}
PROGRAM { kernel<<<4, 64>>>(counting(256)); }
}  // namespace barrier_under_a_uniform_condition

namespace shuffle_in_both_arms {  // legal
__global__ void kernel(int* data) {
  int value = data[threadIdx.x];
  if (threadIdx.x % 2 == 0) {
    value = 3 * __shfl_xor_sync(whole_warp, value, 1);
  } else {
    value = __shfl_xor_sync(whole_warp, value + 100, 1);
  }
  data[threadIdx.x] = value;
}
PROGRAM {
  int* data = counting(32);
  kernel<<<1, 32>>>(data);
  EXPECT(fetch(data) == 303);
}
}  // namespace shuffle_in_both_arms

namespace full_mask_after_some_returned {  // legal
__global__ void kernel(int* data, int n) {
  if (global_index() >= n) return;
  data[global_index()] = __shfl_sync(whole_warp, data[global_index()], 0);
}
PROGRAM {
  int* data = counting(50);
  kernel<<<1, 64>>>(data, 50);
  EXPECT(fetch(data + 49) == 32);
}
}  // namespace full_mask_after_some_returned

namespace one_atomic_for_the_active_lanes {  // legal
__global__ void kernel(const int* in, int* count, int* out) {
  const int value = in[global_index()];
  if (value % 3 != 0) return;
  const unsigned active = __activemask(), lane = threadIdx.x % 32, leader = __ffs(active) - 1;
  int first;
  if (lane == leader) first = atomicAdd(count, __popc(active));
  first = __shfl_sync(active, first, leader);
  out[first + __popc(active & ((1U << lane) - 1))] = value;
}
PROGRAM {
  int* count = zeros(1);
  kernel<<<2, 96>>>(counting(192), count, unset(64));
  EXPECT(fetch(count) == 64);
}
}  // namespace one_atomic_for_the_active_lanes

namespace spare_threads_write_and_return {  // legal
__global__ void kernel(int* data, int n) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  if (t >= n) {
    data[t] = 0;
    return;
  }
  tile[t] = data[t];
  __syncthreads();
  data[t] = tile[n - 1 - t];
}
PROGRAM { kernel<<<1, 64>>>(counting(64), 50); }
}  // namespace spare_threads_write_and_return

namespace threads_return_as_a_loop_goes_on {  // legal
__global__ void kernel(int* data) {
  __shared__ int part[64];
  const unsigned t = threadIdx.x;
  part[t] = data[t];
  for (unsigned step = blockDim.x / 2;; step /= 2) {
    __syncthreads();
    if (t < step) {
      part[t] += part[t + step];
      continue;
    }
    if (t == 0) data[0] = part[0];
    return;
  }
}
PROGRAM {
  int* data = counting(64);
  kernel<<<1, 64>>>(data);
  EXPECT(fetch(data) == 63 * 32);
}
}  // namespace threads_return_as_a_loop_goes_on
