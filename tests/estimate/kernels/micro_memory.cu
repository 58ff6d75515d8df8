// Microbenchmarks of L1, L2, DRAM and global atomics. Each isolates one constant.
#include "timing.cuh"

__device__ float total(float value) { return value; }
__device__ float total(float4 value) { return value.x + value.y + value.z + value.w; }

// The store never happens, but keeps the loads.
__device__ void keep(float value, float* out) {
  if (value == -1) *out = value;
}

template <class T>
__global__ void read(const T* in, float* out, int stride) {
  keep(total(in[std::size_t(thread_index()) * stride]), out);
}
template <class T>
__global__ void write(T* out, int stride) {
  out[std::size_t(thread_index()) * stride] = T{1};
}
template <class T>
__global__ void copy(const T* in, T* out) {
  out[thread_index()] = in[thread_index()];
}
template <class T>
__global__ void copy_in_loop(const T* in, T* out, int count) {
  for (int i = thread_index(); i < count; i += thread_count()) out[i] = in[i];
}
template <class T>
__global__ void read_in_loop(const T* in, float* out, int count, int passes) {
  float sum = 0;
  for (int pass = 0; pass < passes; ++pass) {
#pragma unroll 4
    for (int i = thread_index(); i < count; i += thread_count())
      sum += total(in[(i + pass * 77 * kilo) & (count - 1)]);
  }
  keep(sum, out);
}

// Every warp reads the same few kilobytes.
template <class T>
__global__ void read_from_l1(const T* in, float* out, int steps, int stride) {
  float sum = 0;
  for (int i = 0; i < steps; i += 8) {
#pragma unroll
    for (int j = 0; j < 8; ++j) sum += total(in[threadIdx.x % 32 * stride + (i % 64 + j) * 32]);
  }
  keep(sum, out);
}

__global__ void gather(const float* in, float* out, int steps, unsigned mask) {
  float sum = 0;
#pragma unroll 4
  for (int i = 0; i < steps; ++i) sum += in[scramble(thread_index() * steps + i) & mask];
  keep(sum, out);
}
__global__ void scatter(float* out, unsigned mask) { out[thread_index() * 2654435761U & mask] = 1; }

// Each load needs the one before. The table holds the same word everywhere.
__global__ void chase(const unsigned* table, unsigned* out, int steps, unsigned mask) {
  unsigned at = blockIdx.x * steps * 1056;
  for (int i = 0; i < steps; ++i) at += table[(at & mask) + threadIdx.x] - 0x3c3c3c3c + 1056;
  out[thread_index()] = at;
}

template <class T>
__global__ void add_to_one(T* sum, int lane_mask) {
  if ((threadIdx.x & lane_mask) == 0) atomicAdd(sum, T(threadIdx.x));
}
__global__ void take_tickets(int* next, int* out) {
  if (threadIdx.x % 32 == 0) out[thread_index() / 32] = atomicAdd(next, 1);
}
template <class T>
__global__ void add_at_random(T* bins, unsigned mask, int spacing) {
  atomicAdd(&bins[(scramble(thread_index()) & mask) * spacing], T(1));
}
// Two lines take twice as long if one slice of L2 serves both.
__global__ void add_to_two_lines(int* bins, int other_line) {
  atomicAdd(&bins[thread_index() / 32 % 2 * other_line * 32 + threadIdx.x % 32], 1);
}
__global__ void add_side_by_side(float* bins, unsigned mask) {
  atomicAdd(&bins[thread_index() & mask], 1.0f);
}

void cases() {
  for (const int megabytes : {4, 16, 24, 32, 40, 48, 64, 128}) {
    const int n = megabytes * mega / 4;
    kernel("read"s / megabytes, read<float4>, threads(n / 4), floats(n), floats(1), 1);
    kernel("write"s / megabytes, write<float4>, threads(n / 4), floats(n), 1);
    kernel("copy"s / megabytes, copy<float4>, threads(n / 8), floats(n / 2), floats(n / 2));
  }
  for (const int megabytes : {16, 96}) {
    const int n = megabytes * mega / 8;
    for (const int block : {64, 256, 1024})
      kernel("copy-floats"s / megabytes / block, copy<float>, threads(n, block), floats(n),
             floats(n));
    for (const int blocks : {sms, sms * 8})
      kernel("copy-in-loop"s / megabytes / blocks, copy_in_loop<float>, {dim3(blocks), 256},
             floats(n), floats(n), n);
  }
  for (const int megabytes : {16, 128}) {
    const int n = megabytes * mega / 4;
    for (const int stride : {4, 8, 16, 32}) {
      kernel("read-stride"s / megabytes / stride, read<float>, threads(n / stride), floats(n),
             floats(1), stride);
      kernel("write-stride"s / megabytes / stride, write<float>, threads(n / stride), floats(n),
             stride);
    }
  }
  kernel("read-stride/512/64", read<float>, threads(2 * mega), floats(128 * mega), floats(1), 64);
  for (const int blocks : {1, 16}) {
    kernel("few-read"s / blocks, read_in_loop<float4>, {dim3(blocks), 1024}, floats(mega),
           floats(1), mega / 4, 1);
    kernel("few-copy"s / blocks, copy_in_loop<float4>, {dim3(blocks), 1024}, floats(mega),
           floats(mega), mega / 4);
  }
  kernel("reread/16", read_in_loop<float4>, {sms * 8, 256}, floats(4 * mega), floats(1), mega, 8);
  kernel("reread/64", read_in_loop<float4>, {sms * 8, 256}, floats(16 * mega), floats(1), 4 * mega,
         2);

  for (const int stride : {0, 1, 2, 8, 32, 33})
    kernel("l1"s / stride, read_from_l1<float>, {sms * 4, 256}, floats(mega), floats(1), 128,
           stride);
  for (const int stride : {0, 1})
    kernel("wide-l1"s / stride, read_from_l1<float4>, {sms * 4, 256}, floats(mega), floats(1), 128,
           stride);
  for (const int kilobytes : {32, 512, 8 * kilo, 256 * kilo}) {
    const int n = kilobytes * kilo / 4;
    kernel("gather"s / kilobytes, gather, {sms * 8, 256}, floats(n), floats(1), 8, n - 1);
  }
  for (const int megabytes : {8, 256})
    kernel("scatter"s / megabytes, scatter, threads(2 * mega), floats(megabytes * mega / 4),
           megabytes * mega / 4 - 1);
  kernel("latency/l1", chase, {1, 32}, floats(mega), floats(32), 2048, 1023);
  kernel("latency/l2", chase, {1, 32}, floats(mega), floats(32), 512, mega - 1);
  kernel("latency/dram", chase, {sms * 4, 32}, floats(32 * mega), floats(mega), 1024,
         32 * mega - 1);

  kernel("one-address/float", add_to_one<float>, threads(64 * kilo), floats(1), 0);
  kernel("one-address/double", add_to_one<double>, threads(64 * kilo), floats(2), 0);
  kernel("one-address/int", add_to_one<int>, threads(mega), floats(1), 0);
  kernel("one-address/float-by-warp", add_to_one<float>, threads(mega), floats(1), 31);
  kernel("one-address/tickets", take_tickets, threads(mega), floats(1), floats(mega));
  for (const int bins : {8, 32, 64, 128, 256, 512, 4 * kilo, mega}) {
    kernel("bins"s / bins, add_at_random<int>, threads(mega), floats(bins), bins - 1, 1);
    kernel("float-bins"s / bins, add_at_random<float>, threads(mega), floats(bins), bins - 1, 1);
  }
  for (const int line : {1, 2, 3, 4, 5, 6, 7, 8})
    kernel("two-lines"s / line, add_to_two_lines, threads(mega), floats(kilo), line);
  for (const int spacing : {8, 32, 256})
    kernel("spaced-bins"s / spacing, add_at_random<int>, threads(mega), floats(32 * spacing), 31,
           spacing);
  for (const int bins : {32, kilo, mega})
    kernel("adjacent-bins"s / bins, add_side_by_side, threads(2 * mega), floats(bins), bins - 1);
}
