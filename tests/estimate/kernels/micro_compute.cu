// Microbenchmarks of launches, pipes, shared memory and barriers. Each isolates one constant.
#include <cuda_fp16.h>

#include "timing.cuh"

__global__ void empty() {}
__global__ void store_one(float* out) { out[thread_index()] = 1; }
__global__ void load_and_store(const float* in, float* out) {
  out[thread_index()] = in[thread_index()];
}

// Each operation is a step of a chain: its result is its next operand.
#define OPERATION(Name, Type, result)                                      \
  struct Name {                                                            \
    using T = Type;                                                        \
    __device__ static T step(T x, [[maybe_unused]] T y) { return result; } \
  }
OPERATION(Ffma, float, fmaf(x, y, y));
OPERATION(Dfma, double, fma(x, y, y));
OPERATION(Imad, unsigned, x* x + y);
OPERATION(Logic, unsigned, __funnelshift_l(x, x, 5) ^ y);
OPERATION(MinMax, float, fminf(-x, y));
OPERATION(Mixed, float, fminf(fmaf(x, y, y), y));
OPERATION(Sine, float, __sinf(x));
OPERATION(Convert, float, __int2float_rd(__float_as_int(x)));
OPERATION(Widen, float, float(double(x) * 1.0000001));
OPERATION(Popcount, unsigned, __popc(x) + y);
OPERATION(Divide, float, y / x);
OPERATION(DivideInts, unsigned, ~y / (x | 1));
OPERATION(DivideDoubles, double, y / x);
OPERATION(Exponential, float, expf(-x));
OPERATION(Shuffle, float, __shfl_xor_sync(~0U, x, 1) + y);
OPERATION(Hfma2, unsigned,
          __builtin_bit_cast(unsigned, __half2_raw(__hfma2(reinterpret_cast<half2&>(x),
                                                           reinterpret_cast<half2&>(y),
                                                           reinterpret_cast<half2&>(y)))));

template <class Operation, int Chains>
__global__ void chains(float* out, int steps, float seed) {
  using T = typename Operation::T;
  T x[Chains];
  for (int c = 0; c < Chains; ++c) x[c] = T(threadIdx.x + c + 1);
#pragma unroll 16
  for (int i = 0; i < steps; ++i) {
    for (T& each : x) each = Operation::step(each, T(seed));
  }
  T sum = 0;
  for (const T each : x) sum += each;
  out[thread_index()] = sum;
}

template <class Operation>
void pipe(const std::string& name, int steps, float seed = 0.5f) {
  kernel("rate/" + name, chains<Operation, 4>, {sms * 4, 256}, floats(mega), steps, seed);
  kernel("latency/" + name, chains<Operation, 1>, {1, 32}, floats(32), 4096, seed);
}

template <int Chains>
__global__ void tensor(float* out, int steps, unsigned a) {
  float d[Chains][4] = {};
#pragma unroll 4
  for (int i = 0; i < steps; ++i) {
    for (auto& c : d) {
      asm volatile(
          "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, "
          "{%4,%4}, {%0,%1,%2,%3};"
          : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
          : "r"(a));
    }
  }
  float sum = 0;
  for (const auto& c : d) sum += c[0] + c[1] + c[2] + c[3];
  out[thread_index()] = sum;
}

__device__ float first_of(float value) { return value; }
__device__ float first_of(float4 value) { return value.x + value.y + value.z + value.w; }

template <class T>
__global__ void shared_reads(float* out, int steps, int stride) {
  __shared__ T table[1280];
  for (int i = threadIdx.x; i < 1280; i += blockDim.x) table[i] = T{};
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < steps; i += 16) {
#pragma unroll
    for (int j = 0; j < 16; ++j) sum += first_of(table[threadIdx.x % 32 * stride + i % 128 + j]);
  }
  out[thread_index()] = sum;
}

__global__ void shared_chase(int* out, int steps) {
  __shared__ int next[32];
  next[threadIdx.x] = (threadIdx.x + 1) % 32;
  __syncthreads();
  int at = threadIdx.x;
  for (int i = 0; i < steps; ++i) at = next[at];
  out[threadIdx.x] = at;
}

__global__ void barriers(float* out, int steps) {
  float x = threadIdx.x;
  for (int i = 0; i < steps; ++i) {
    x = x * 0.5f + 1;
    __syncthreads();
  }
  out[thread_index()] = x;
}

template <class T, bool AddsOne>
__global__ void shared_atomics(T* out, int steps, unsigned bin_mask, T amount) {
  __shared__ T bins[1024];
  for (int i = threadIdx.x; i < 1024; i += blockDim.x) bins[i] = 0;
  __syncthreads();
  unsigned state = scramble(thread_index());
  for (int i = 0; i < steps; ++i) {
    state = state * 1664525 + 1013904223;
    atomicAdd(&bins[state >> 20 & bin_mask], AddsOne ? T(1) : amount);
  }
  __syncthreads();
  out[thread_index()] = bins[threadIdx.x];
}

__constant__ float weights[2048];

__global__ void constant_reads(float* out, int steps, int lane_mask) {
  float sum = 0;
  for (int i = 0; i < steps; ++i) sum += weights[(threadIdx.x & lane_mask) + i % 256];
  out[thread_index()] = sum;
}

template <int Size>
__global__ void local_array(float* out, int steps, int lane_mask) {
  float values[Size];
  for (int i = 0; i < Size; ++i) values[i] = i;
  for (int i = 0; i < steps; ++i) values[(i * 7 + (threadIdx.x & lane_mask)) % Size] += i;
  out[thread_index()] = values[steps % Size];
}

// Lane n of each warp loops `steps + n * by_lane` times, and block n `n * by_block` times more.
__global__ void uneven(float* out, int steps, int by_lane, int by_block, int in_first_block) {
  steps += threadIdx.x % 32 * by_lane + blockIdx.x * by_block + (blockIdx.x == 0) * in_first_block;
  float x = threadIdx.x;
#pragma unroll 1
  for (int i = 0; i < steps; ++i) x = fmaf(x, x, 0.1f) * 1e-3f;
  out[thread_index()] = x;
}

void cases() {
  kernel("launch/empty", empty, {1, 32});
  kernel("launch/store", store_one, {sms, 256}, floats(mega));
  kernel("launch/copy", load_and_store, {sms, 256}, floats(mega), floats(mega));
  for (const int block : {32, 128, 256, 512, 1024})
    kernel("blocks"s / block, empty, {sms * 128, dim3(block)});
  kernel("blocks/shared", empty, {sms * 128, 128, 100 * kilo});

  pipe<Ffma>("ffma", 640);
  pipe<Dfma>("dfma", 320);
  pipe<Imad>("imad", 320, 3);
  pipe<Logic>("logic", 160, 3);
  pipe<MinMax>("minmax", 320);
  pipe<Mixed>("mixed", 320);
  pipe<Sine>("sine", 80);
  pipe<Convert>("convert", 80);
  pipe<Widen>("widen", 48);
  pipe<Popcount>("popcount", 80, 3);
  pipe<Divide>("divide", 48);
  pipe<DivideInts>("divide-ints", 32, 3);
  pipe<DivideDoubles>("divide-doubles", 32);
  pipe<Exponential>("exponential", 48);
  pipe<Shuffle>("shuffle", 96);
  pipe<Hfma2>("hfma2", 160, 3);
  for (const int warps : {4, 8, 16})
    kernel("warps"s / warps, chains<Ffma, 1>, {sms, dim3(32 * warps)}, floats(mega), 4096, 0.5f);
  kernel("rate/mma", tensor<4>, {sms, 256}, floats(mega), 256, 0x3c003c00);
  kernel("latency/mma", tensor<1>, {1, 32}, floats(32), 1024, 0x3c003c00);

  for (const int stride : {0, 1, 2, 8, 32})
    kernel("banks"s / stride, shared_reads<float>, {sms * 4, 256}, floats(mega), 256, stride);
  for (const int stride : {0, 1, 2})
    kernel("wide-banks"s / stride, shared_reads<float4>, {sms * 4, 256}, floats(mega), 128, stride);
  kernel("latency/shared", shared_chase, {1, 32}, floats(32), 2048);
  for (const int block : {32, 256, 1024})
    kernel("barriers"s / block, barriers, {sms, dim3(block)}, floats(mega), 512);
  kernel("barriers/full", barriers, {sms * 8, 256}, floats(mega), 256);
  for (const int bins : {1, 16, 1024}) {
    const Shape shape{sms * 4, 256};
    kernel("shared-count"s / bins, shared_atomics<int, true>, shape, floats(mega), 64, bins - 1, 1);
    kernel("shared-add"s / bins, shared_atomics<int, false>, shape, floats(mega), 64, bins - 1, 3);
    kernel("shared-add-float"s / bins, shared_atomics<float, false>, shape, floats(mega), 16,
           bins - 1, 3);
  }
  for (const int mask : {0, 3, 31})
    kernel("constant"s / mask, constant_reads, {sms * 4, 256}, floats(mega), 128, mask);
  for (const int mask : {0, 31}) {
    kernel("local-16"s / mask, local_array<16>, {sms * 4, 256}, floats(mega), 64, mask);
    kernel("local-128"s / mask, local_array<128>, {sms * 4, 256}, floats(mega), 64, mask);
  }
  kernel("uneven/none", uneven, {sms * 8, 256}, floats(mega), 128, 0, 0, 0);
  kernel("uneven/lanes", uneven, {sms * 8, 256}, floats(mega), 0, 4, 0, 0);
  kernel("uneven/blocks", uneven, {sms * 4, 256}, floats(mega), 0, 0, 1, 0);
  kernel("uneven/first", uneven, {sms * 8, 256}, floats(mega), 32, 0, 0, 2048);
  kernel("waves/133", chains<Ffma, 4>, {sms + 1, 1024}, floats(mega), 512, 0.5f);
  kernel("waves/20", chains<Ffma, 4>, {20, 1024}, floats(mega), 2048, 0.5f);
}
