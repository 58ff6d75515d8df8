namespace tile_overwritten_too_soon {  // race
__global__ void kernel(const int* in, int* out) {
  __shared__ int tile[64];
  int sum = 0;
  for (int base = 0; base < 256; base += 64) {
    tile[threadIdx.x] = in[base + threadIdx.x];  // here
    __syncthreads();
    for (int k = 0; k < 64; ++k) sum += tile[k];  // here
    if (fixed) __syncthreads();
  }
  out[threadIdx.x] = sum;
}
PROGRAM {
  int* out = unset(64);
  kernel<<<1, 64>>>(counting(256), out);
  EXPECT(fetch(out + 63) == 255 * 128);
}
}  // namespace tile_overwritten_too_soon

namespace barrier_under_a_false_condition {  // race
__global__ void kernel(int* out, bool waits) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 0;
  __syncthreads();
  tile[threadIdx.x] = threadIdx.x;  // here
  if (waits) __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];  // here
}
PROGRAM {
  int* out = unset(64);
  kernel<<<1, 64>>>(out, fixed);
  EXPECT(fetch(out) == 63);
}
}  // namespace barrier_under_a_false_condition

namespace reduction_without_barrier_in_loop {  // race
__global__ void kernel(const int* in, int* out) {
  __shared__ int part[128];
  part[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
    if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];  // here
    if (fixed) __syncthreads();
  }
  if (threadIdx.x == 0) *out = part[0];
}
PROGRAM {
  int* out = unset(1);
  kernel<<<1, 128>>>(counting(128), out);
  EXPECT(fetch(out) == 127 * 64);
}
}  // namespace reduction_without_barrier_in_loop

namespace volatile_warp_reduction {  // race
__global__ void kernel(const int* in, int* out) {
  __shared__ volatile int part[64];
  const unsigned t = threadIdx.x;
  part[t] = in[t];
  __syncthreads();
  if (t >= 32) return;
  for (int step = 32; step > 0; step /= 2) {
    const int sum = part[t] + part[t + step];  // here
    if (fixed) __syncwarp();
    part[t] = sum;  // here
    if (fixed) __syncwarp();
  }
  if (t == 0) *out = part[0];
}
PROGRAM {
  int* out = unset(1);
  kernel<<<1, 64>>>(counting(64), out);
  EXPECT(fetch(out) == 63 * 32);
}
}  // namespace volatile_warp_reduction

namespace scan_in_place {  // race
__global__ void kernel(int* data) {
  __shared__ int sums[32];
  const unsigned t = threadIdx.x;
  sums[t] = data[t];
  __syncthreads();
  for (unsigned step = 1; step < 32; step *= 2) {
    const int before = t >= step ? sums[t - step] : 0;  // here
    if (fixed) __syncthreads();
    sums[t] += before;  // here
    __syncthreads();
  }
  data[t] = sums[t];
}
PROGRAM {
  int* data = counting(32);
  kernel<<<1, 32>>>(data);
  EXPECT(fetch(data + 31) == 31 * 16);
}
}  // namespace scan_in_place

namespace one_thread_sets_what_all_read {  // race
__global__ void kernel(const int* in, int* out) {
  __shared__ int factor;
  if (threadIdx.x == 0) factor = in[3];  // here
  if (fixed) __syncthreads();
  out[threadIdx.x] = factor * threadIdx.x;  // here
}
PROGRAM {
  int* out = unset(96);
  kernel<<<1, 96>>>(counting(4), out);
  EXPECT(fetch(out + 95) == 285);
}
}  // namespace one_thread_sets_what_all_read

namespace last_thread_sets_what_all_read {  // race
__global__ void kernel(const int* in, int* out) {
  __shared__ int factor;
  if (threadIdx.x == 95) factor = in[3];  // here
  if (fixed) __syncthreads();
  out[threadIdx.x] = factor * threadIdx.x;  // here
}
PROGRAM { kernel<<<1, 96>>>(counting(4), unset(96)); }
}  // namespace last_thread_sets_what_all_read

namespace bins_counted_while_they_are_zeroed {  // race
__global__ void kernel(const int* in, int* out) {
  __shared__ int bins[64];
  bins[threadIdx.x] = 0;  // here
  if (fixed) __syncthreads();
  atomicAdd(&bins[63 - in[threadIdx.x]], 1);  // here
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}
PROGRAM { kernel<<<1, 64>>>(counting(64), unset(64)); }
}  // namespace bins_counted_while_they_are_zeroed

namespace bins_read_while_they_are_counted {  // race
__global__ void kernel(const int* in, int* out) {
  __shared__ int bins[64];
  bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[in[threadIdx.x] / 8], 1);  // here
  if (fixed) __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];  // here
}
PROGRAM { kernel<<<1, 64>>>(counting(64), unset(64)); }
}  // namespace bins_read_while_they_are_counted

namespace plain_increment_in_one_warp {  // race
__global__ void kernel(int* out) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  if (fixed) atomicAdd(&count, 1);
  if (!fixed) ++count;  // here
  __syncthreads();
  if (threadIdx.x == 0) *out = count;
}
PROGRAM {
  int* out = unset(1);
  kernel<<<1, 32>>>(out);
  EXPECT(fetch(out) == 32);
}
}  // namespace plain_increment_in_one_warp

namespace syncwarp_between_warps {  // race
__global__ void kernel(int* data) {
  __shared__ int tile[64];
  tile[threadIdx.x] = data[threadIdx.x];  // here
  fixed ? __syncthreads() : __syncwarp();
  data[threadIdx.x] = tile[63 - threadIdx.x];  // here
}
PROGRAM { kernel<<<1, 64>>>(counting(64)); }
}  // namespace syncwarp_between_warps

namespace fence_in_place_of_barrier {  // race
__global__ void kernel(int* data) {
  __shared__ int tile[64];
  tile[threadIdx.x] = data[threadIdx.x];  // here
  fixed ? __syncthreads() : __threadfence_block();
  data[threadIdx.x] = tile[63 - threadIdx.x];  // here
}
PROGRAM { kernel<<<1, 64>>>(counting(64)); }
}  // namespace fence_in_place_of_barrier

namespace two_dynamic_arrays_overlap {  // race
__global__ void kernel(const int* in, int* out) {
  extern __shared__ int memory[];
  int *first = memory, *second = memory + (fixed ? 64 : 0);
  first[threadIdx.x] = in[threadIdx.x];            // here
  second[63 - threadIdx.x] = 2 * in[threadIdx.x];  // here
  __syncthreads();
  out[threadIdx.x] = first[threadIdx.x] + second[threadIdx.x];
}
PROGRAM { kernel<<<1, 64, 128 * sizeof(int)>>>(counting(64), unset(64)); }
}  // namespace two_dynamic_arrays_overlap

namespace index_ignores_y {  // race
__global__ void kernel(const int* in, int* out) {
  __shared__ int tile[64];
  const unsigned t = threadIdx.y * 8 + threadIdx.x, slot = fixed ? t : threadIdx.x;
  tile[slot] = in[t];  // here
  __syncthreads();
  out[t] = tile[slot ^ 1];
}
PROGRAM { kernel<<<1, dim3(8, 8)>>>(counting(64), unset(64)); }
}  // namespace index_ignores_y

namespace result_read_while_next_round_starts {  // race
__device__ int block_sum(int value) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;  // here
  __syncthreads();
  atomicAdd(&total, value);
  __syncthreads();
  const int sum = total;  // here
  if (fixed) __syncthreads();
  return sum;
}
__global__ void kernel(int* data) { data[threadIdx.x] = block_sum(block_sum(data[threadIdx.x])); }
PROGRAM {
  int* data = counting(64);
  kernel<<<1, 64>>>(data);
  EXPECT(fetch(data) == 63 * 32 * 64);
}
}  // namespace result_read_while_next_round_starts

namespace hoisted_load_of_the_result {  // legal
__global__ void kernel(const int* in, int* out) {
  __shared__ int part[64];
  const unsigned t = threadIdx.x;
  part[t] = in[t];
  for (unsigned step = 32; step > 0; step /= 2) {
    __syncthreads();
    if (t < step) part[t] += part[t + step];
  }
  out[t] = t == 0 ? part[0] : 0;
}
PROGRAM {
  int* out = unset(64);
  kernel<<<1, 64>>>(counting(64), out);
  EXPECT(fetch(out) == 63 * 32);
}
}  // namespace hoisted_load_of_the_result

namespace all_raise_the_same_flag {  // legal
__global__ void kernel(const int* in, int* out) {
  __shared__ bool found;
  if (threadIdx.x == 0) found = false;
  __syncthreads();
  if (in[threadIdx.x] % 3 == 0) found = true;
  __syncthreads();
  if (found) *out = 1;
}
PROGRAM { kernel<<<4, 128>>>(counting(128), zeros(1)); }
}  // namespace all_raise_the_same_flag

namespace neighbouring_bytes {  // legal
__global__ void kernel(char* data) {
  __shared__ char bytes[96];
  bytes[95 - threadIdx.x] = data[global_index()];
  __syncthreads();
  data[global_index()] = bytes[threadIdx.x];
}
PROGRAM {
  char* data = counting<char>(288);
  kernel<<<3, 96>>>(data);
  EXPECT(fetch(data) == 95);
}
}  // namespace neighbouring_bytes

namespace two_buffers_and_one_barrier {  // legal
__global__ void kernel(int* data) {
  __shared__ int sums[2][128];
  const unsigned t = threadIdx.x;
  int from = 0;
  sums[0][t] = data[t];
  for (unsigned step = 1; step < 128; step *= 2, from ^= 1) {
    __syncthreads();
    sums[from ^ 1][t] = sums[from][t] + (t >= step ? sums[from][t - step] : 0);
  }
  data[t] = sums[from][t];
}
PROGRAM {
  int* data = counting(128);
  kernel<<<1, 128>>>(data);
  EXPECT(fetch(data + 127) == 127 * 64);
}
}  // namespace two_buffers_and_one_barrier

namespace half_warps_sync_apart {  // legal
__global__ void kernel(int* data) {
  __shared__ int tile[32];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncwarp(threadIdx.x < 16 ? 0x0000ffff : 0xffff0000);
  data[threadIdx.x] = tile[threadIdx.x ^ 15];
}
PROGRAM {
  int* data = counting(32);
  kernel<<<1, 32>>>(data);
  EXPECT(fetch(data + 16) == 31);
}
}  // namespace half_warps_sync_apart

namespace producer_and_consumer_warps {  // legal
__global__ void kernel(int* data) {
  __shared__ int tile[32];
  if (threadIdx.x < 32) {
    tile[threadIdx.x] = data[threadIdx.x];
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else if (threadIdx.x < 64) {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    data[threadIdx.x] = tile[63 - threadIdx.x];
  }
}
PROGRAM {
  int* data = counting(64);
  kernel<<<1, 96>>>(data);
  EXPECT(fetch(data + 32) == 31);
}
}  // namespace producer_and_consumer_warps
