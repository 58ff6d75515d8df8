namespace stencil_in_place {  // race
__global__ void kernel(const int* in, int* out, int n) {
  const int i = global_index();
  if (i > 0 && i < n - 1) out[i] = in[i - 1] + in[i + 1];  // here
}
PROGRAM {
  int* data = counting(1000);
  kernel<<<4, 256>>>(data, fixed ? unset(1000) : data, 1000);
}
}  // namespace stencil_in_place

namespace barrier_between_blocks {  // race
__global__ void kernel(int* data, int* out) {
  data[global_index()] = threadIdx.x;  // here
  __syncthreads();
  const int other = fixed ? global_index() ^ 63 : (global_index() + 64) % 256;
  out[global_index()] = data[other];  // here
}
PROGRAM { kernel<<<4, 64>>>(zeros(256), unset(256)); }
}  // namespace barrier_between_blocks

namespace total_zeroed_in_the_same_kernel {  // race
__global__ void kernel(int* total) {
  if (!fixed && global_index() == 0) *total = 0;  // here
  __syncthreads();
  atomicAdd(total, 1);  // here
}
PROGRAM { kernel<<<4, 64>>>(fixed ? zeros(1) : unset(1)); }
}  // namespace total_zeroed_in_the_same_kernel

namespace each_block_adds_plainly {  // race
__global__ void kernel(int* total) {
  if (threadIdx.x != 0) return;
  if (fixed) atomicAdd(total, 1);
  if (!fixed) *total += 1;  // here
}
PROGRAM { kernel<<<2, 32>>>(zeros(1)); }
}  // namespace each_block_adds_plainly

namespace maximum_by_test_and_store {  // race
__global__ void kernel(const int* in, int* most) {
  const int value = in[global_index()];
  if (fixed && value > *most) atomicMax(most, value);
  if (!fixed && value > *most) *most = value;  // here
}
PROGRAM {
  int* most = zeros(1);
  kernel<<<4, 64>>>(counting(256), most);
  EXPECT(fetch(most) == 255);
}
}  // namespace maximum_by_test_and_store

namespace index_ignores_the_block {  // race
__global__ void kernel(const int* in, int* out) {
  out[fixed ? global_index() : threadIdx.x] = in[global_index()];  // here
}
PROGRAM { kernel<<<4, 64>>>(counting(256), unset(256)); }
}  // namespace index_ignores_the_block

namespace stride_of_one_block {  // race
__global__ void kernel(int* data, int n) {
  for (int i = global_index(); i < n; i += blockDim.x * (fixed ? gridDim.x : 1)) {
    data[i] *= 2;  // here
  }
}
PROGRAM { kernel<<<2, 64>>>(counting(1000), 1000); }
}  // namespace stride_of_one_block

namespace counter_read_after_its_atomic {  // race
__global__ void kernel(int* count, int* out) {
  const int ticket = atomicAdd(count, 1);             // here
  out[fixed ? ticket : *count - 1] = global_index();  // here
}
PROGRAM { kernel<<<2, 64>>>(zeros(1), unset(128)); }
}  // namespace counter_read_after_its_atomic

namespace transpose_in_place {  // race
__global__ void kernel(int* matrix) {
  const unsigned x = threadIdx.x, y = threadIdx.y;
  const int value = matrix[x * 16 + y];  // here
  if (fixed) __syncthreads();
  matrix[y * 16 + x] = value;  // here
}
PROGRAM { kernel<<<1, dim3(16, 16)>>>(counting(256)); }
}  // namespace transpose_in_place

namespace block_atomic_between_blocks {  // race
__global__ void kernel(int* total) {
  fixed ? atomicAdd(total, 1) : atomicAdd_block(total, 1);  // here
}
PROGRAM { kernel<<<2, 32>>>(zeros(1)); }
}  // namespace block_atomic_between_blocks

namespace last_block_without_fence {  // race
__global__ void kernel(int* parts, unsigned* done, int* total) {
  __shared__ bool last;
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = blockIdx.x;  // here
    if (fixed) __threadfence();
    last = atomicInc(done, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (last) atomicAdd(total, parts[threadIdx.x]);  // here
}
PROGRAM {
  int* total = zeros(1);
  kernel<<<64, 64>>>(unset(64), zeros<unsigned>(1), total);
  EXPECT(fetch(total) == 63 * 32);
}
}  // namespace last_block_without_fence

namespace lock_without_fence {  // race
__global__ void kernel(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  if (fixed) __threadfence();
  *total += 1;  // here
  if (fixed) __threadfence();
  atomicExch(lock, 0);
}
PROGRAM {
  int* total = zeros(1);
  kernel<<<3, 64>>>(zeros(1), total);
  EXPECT(fetch(total) == 192);
}
}  // namespace lock_without_fence

namespace flag_without_fence {  // race
__global__ void kernel(int* data, volatile int* ready) {
  if (blockIdx.x == 1) {
    data[0] = 42;  // here
    if (fixed) __threadfence();
    *ready = 1;
    return;
  }
  while (*ready == 0) {
  }
  if (fixed) __threadfence();
  data[1] = data[0];  // here
}
PROGRAM {
  int* data = zeros(2);
  kernel<<<2, 1>>>(data, zeros(1));
  EXPECT(fetch(data + 1) == 42);
}
}  // namespace flag_without_fence

namespace device_variable_as_scratch {  // race
__device__ int scratch[4][32];
__global__ void kernel(int* data) {
  int* mine = scratch[fixed ? blockIdx.x : 0];
  mine[threadIdx.x] = data[global_index()];  // here
  __syncthreads();
  data[global_index()] = mine[31 - threadIdx.x];  // here
}
PROGRAM { kernel<<<4, 32>>>(counting(128)); }
}  // namespace device_variable_as_scratch

namespace bits_of_one_word {  // race
__global__ void kernel(unsigned* bits) {
  const int i = global_index();
  if (fixed) atomicOr(&bits[i / 32], 1U << i % 32);
  if (!fixed) bits[i / 32] |= 1U << i % 32;  // here
}
PROGRAM { kernel<<<2, 64>>>(zeros<unsigned>(4)); }
}  // namespace bits_of_one_word

namespace volatile_in_place_of_atomic {  // race
__global__ void kernel(int* total) {
  if (fixed) atomicAdd(total, 1);
  if (!fixed) *static_cast<volatile int*>(total) = *static_cast<volatile int*>(total) + 1;  // here
}
PROGRAM { kernel<<<1, 32>>>(zeros(1)); }
}  // namespace volatile_in_place_of_atomic

namespace compare_and_swap_loop {  // legal
__device__ void atomic_maximum(float* address, float value) {
  int* bits = reinterpret_cast<int*>(address);
  int old = *bits, assumed = 0;
  do {
    assumed = old;
    old = atomicCAS(bits, assumed, __float_as_int(fmaxf(value, __int_as_float(assumed))));
  } while (old != assumed);
}
__global__ void kernel(float* most) { atomic_maximum(most, global_index()); }
PROGRAM {
  float* most = zeros<float>(1);
  kernel<<<4, 64>>>(most);
  EXPECT(fetch(most) == 255);
}
}  // namespace compare_and_swap_loop

namespace barrier_orders_global_memory {  // legal
__global__ void kernel(int* data) {
  int* mine = data + blockIdx.x * 128;
  for (unsigned step = 64; step > 0; step /= 2) {
    if (threadIdx.x < step) mine[threadIdx.x] += mine[threadIdx.x + step];
    __syncthreads();
  }
}
PROGRAM {
  int* data = counting(512);
  kernel<<<4, 128>>>(data);
  EXPECT(fetch(data) == 127 * 64);
}
}  // namespace barrier_orders_global_memory

namespace chain_of_blocks {  // legal
__global__ void kernel(int* ticket, volatile int* turn, volatile int* sums) {
  __shared__ int place;
  if (threadIdx.x == 0) {
    place = atomicAdd(ticket, 1);
    while (*turn != place) {
    }
    __threadfence();
  }
  __syncthreads();
  sums[threadIdx.x] = sums[threadIdx.x] + place;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) *turn = place + 1;
}
PROGRAM {
  int* sums = zeros(64);
  kernel<<<20, 64>>>(zeros(1), zeros(1), sums);
  EXPECT(fetch(sums + 63) == 190);
}
}  // namespace chain_of_blocks

namespace barrier_for_the_grid_by_hand {  // legal
__global__ void kernel(int* data, int* arrived, int* out) {
  data[global_index()] = global_index();
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) {
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < static_cast<int>(gridDim.x)) {
    }
    __threadfence();
  }
  __syncthreads();
  out[global_index()] = data[255 - global_index()];
}
PROGRAM {
  int* out = unset(256);
  kernel<<<4, 64>>>(unset(256), zeros(1), out);
  EXPECT(fetch(out) == 255);
}
}  // namespace barrier_for_the_grid_by_hand

namespace fields_of_one_struct {  // legal
struct Pair {
  short low, high;
};
__global__ void kernel(Pair* pairs) {
  (blockIdx.x == 0 ? pairs[threadIdx.x].low : pairs[threadIdx.x].high) = threadIdx.x;
}
PROGRAM { kernel<<<2, 64>>>(unset<Pair>(64)); }
}  // namespace fields_of_one_struct

namespace red_and_black_cells {  // legal
__global__ void kernel(int* cells, int colour) {
  const int i = 2 * global_index() + colour + 1;
  cells[i] = cells[i - 1] + cells[i + 1];
}
PROGRAM {
  int* cells = counting(260);
  for (int step = 0; step < 4; ++step) kernel<<<2, 64>>>(cells, step % 2);
}
}  // namespace red_and_black_cells

namespace sums_from_enough_blocks_for_every_core {  // legal
__global__ void kernel(int* total, int* own) {
  atomicAdd(total, 1);
  atomicAdd(&own[blockIdx.x], 1);
  __syncthreads();
  if (threadIdx.x == 0) own[blockIdx.x] *= 2;
}
PROGRAM {
  int *total = zeros(1), *own = zeros(4000);
  kernel<<<4000, 64>>>(total, own);
  EXPECT(fetch(total) == 4000 * 64 && fetch(own) == 128 && fetch(own + 3999) == 128);
}
}  // namespace sums_from_enough_blocks_for_every_core

namespace last_block_reads_what_all_add_to {  // race
__global__ void add(int* total, int* out) {
  atomicAdd(total, 1);  // here
  __syncthreads();
  if (!fixed && blockIdx.x == 15 && threadIdx.x == 0) *out = *total;  // here
}
__global__ void read(const int* total, int* out) { *out = *total; }
PROGRAM {
  int *total = zeros(1), *out = unset(1);
  add<<<16, 64>>>(total, out);
  if (fixed) read<<<1, 1>>>(total, out);
  EXPECT(fetch(out) == 1024);
}
}  // namespace last_block_reads_what_all_add_to
