// What is legal and probably not meant. These get a note of their kind, and no finding.

namespace softmax_without_its_maximum {  // non-finite
__global__ void kernel(const float* in, float* out) {
  const float score = in[threadIdx.x] + 70;
  const float e = expf(score - (fixed ? 101 : 0));  // here
  float sum = e;
  for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(whole_warp, sum, d);
  out[threadIdx.x] = e / sum;
}
PROGRAM { kernel<<<1, 32>>>(counting<float>(32), unset<float>(32)); }
}  // namespace softmax_without_its_maximum

namespace zero_divided_by_zero_after_a_harmless_infinity {  // non-finite
__global__ void kernel(const float* in, float* out) {
  __shared__ float ratios[32];
  const float x = in[threadIdx.x];
  const float gate = 1 / (1 + expf(200 - x));
  ratios[threadIdx.x] = gate / (x + fixed);  // here
  __syncthreads();
  atomicAdd(out, 2 * ratios[31 - threadIdx.x]);
}
PROGRAM { kernel<<<1, 32>>>(counting<float>(32), zeros<float>(1)); }
}  // namespace zero_divided_by_zero_after_a_harmless_infinity

namespace infinity_becomes_nan_in_the_next_kernel {  // non-finite
__global__ void invert(float* values) {
  values[threadIdx.x] = 1 / (values[threadIdx.x] + fixed);  // here
}
__global__ void normalize(const float* in, float* out) { out[threadIdx.x] = in[threadIdx.x] / *in; }
PROGRAM {
  float* values = counting<float>(32);
  invert<<<1, 32>>>(values);
  normalize<<<1, 32>>>(values, unset<float>(32));
}
}  // namespace infinity_becomes_nan_in_the_next_kernel

namespace logarithm_of_zero {  // non-finite
__global__ void kernel(const float* in, float* out) {
  const float p = in[threadIdx.x] + fixed;
  const float surprise = logf(p);  // here
  out[threadIdx.x] = -p * surprise;
}
PROGRAM { kernel<<<1, 32>>>(counting<float>(32), unset<float>(32)); }
}  // namespace logarithm_of_zero

namespace logarithm_of_a_negative_double {  // non-finite
__global__ void kernel(const double* in, double* out) {
  const double value = log(in[threadIdx.x] + (fixed ? 1 : -40));  // here
  out[threadIdx.x] = value + 1;
}
PROGRAM { kernel<<<1, 32>>>(counting<double>(32), unset<double>(32)); }
}  // namespace logarithm_of_a_negative_double

namespace exponential_of_a_large_double {  // non-finite
__global__ void kernel(const double* in, double* out) {
  const double value = exp(in[threadIdx.x] * (fixed ? 1 : 800));  // here
  out[threadIdx.x] = value + 1;
}
PROGRAM { kernel<<<1, 32>>>(counting<double>(32), unset<double>(32)); }
}  // namespace exponential_of_a_large_double

namespace power_of_a_negative_number {  // non-finite
__global__ void kernel(const float* in, float* out, float exponent) {
  const float value = powf(in[threadIdx.x] - (fixed ? 0 : 3), exponent);  // here
  out[threadIdx.x] = value;
}
PROGRAM { kernel<<<1, 32>>>(counting<float>(32), unset<float>(32), 1.5F); }
}  // namespace power_of_a_negative_number

namespace root_of_a_negative_variance {  // non-finite
__global__ void kernel(const float* in, float4* out) {
  const float deviation = sqrtf(in[threadIdx.x] - !fixed);  // here
  out[threadIdx.x] = make_float4(1, 2, deviation, 3);
}
PROGRAM { kernel<<<1, 32>>>(counting<float>(32), unset<float4>(32)); }
}  // namespace root_of_a_negative_variance

namespace product_overflows_in_a_loop {  // non-finite
__global__ void kernel(const float* in, float* out, int n) {
  float product = 1;
  for (int i = 1; i < n; ++i) product *= in[i];  // here
  *out = product;
}
PROGRAM { kernel<<<1, 1>>>(counting<float>(64), unset<float>(1), fixed ? 30 : 64); }
}  // namespace product_overflows_in_a_loop

namespace float_too_large_for_a_half {  // non-finite
__global__ void kernel(const float* in, __half* out) {
  const __half value = __float2half(in[threadIdx.x] * (fixed ? 1000 : 10000));  // here
  out[threadIdx.x] = value;
}
PROGRAM { kernel<<<1, 32>>>(counting<float>(32), unset<__half>(32)); }
}  // namespace float_too_large_for_a_half

namespace sum_of_halves_overflows {  // non-finite
__global__ void kernel(__half2* out, int n) {
  const __half2 step = __floats2half2_rn(1, 4000);
  __half2 sum = step;
  for (int i = 0; i < n; ++i) sum = __hadd2(sum, step);  // here
  *out = sum;
}
PROGRAM { kernel<<<1, 1>>>(unset<__half2>(1), fixed ? 8 : 32); }
}  // namespace sum_of_halves_overflows

namespace row_that_is_all_masked {  // non-finite
__global__ void kernel(const float* in, float* out, int visible) {
  const float score = threadIdx.x < visible ? in[threadIdx.x] : -INFINITY;
  float largest = score;
  for (int d = 16; d > 0; d /= 2) largest = fmaxf(largest, __shfl_xor_sync(whole_warp, largest, d));
  const float shifted = score - largest;  // here
  out[threadIdx.x] = expf(shifted);
}
PROGRAM { kernel<<<1, 32>>>(counting<float>(32), unset<float>(32), fixed ? 5 : 0); }
}  // namespace row_that_is_all_masked

namespace infinities_that_are_meant_or_never_stored {  // legal
__global__ void kernel(const float* in, float* out) {
  const int t = threadIdx.x;
  const float x = in[t], gate = 1 / (1 + expf(200 - x));
  out[t] = gate + (t > 7 ? -INFINITY : 0);
  out[32 + t] = x > 0 ? logf(x) : -INFINITY;
  out[64 + t] = x != 0 ? 1 / x : 0;
  out[96 + t] = fminf(expf(10 * x), 6);
  out[128 + t] = tanhf(100 * x) + erff(100 * x) + powf(x, 2);
  float largest = -INFINITY, sum = 0;
  for (int i = 0; i <= t; ++i) {
    const float next = fmaxf(largest, in[i]);
    sum = sum * expf(largest - next) + expf(in[i] - next);
    largest = next;
  }
  out[160 + t] = sum;
}
__global__ void pass_on(float* values) { values[threadIdx.x] = 2 * values[threadIdx.x] + 1; }
PROGRAM {
  float* out = unset<float>(192);
  kernel<<<1, 32>>>(counting<float>(32), out);
  pass_on<<<1, 64>>>(out);
  EXPECT(fetch(out) == 1 && fetch(out + 8) == -INFINITY && fetch(out + 32) == -INFINITY);
}
}  // namespace infinities_that_are_meant_or_never_stored

namespace restrict_called_in_place {  // aliasing optimized
__global__ void kernel(const int* __restrict__ in, int* __restrict__ out, int* old) {
  out[threadIdx.x] = 2 * in[threadIdx.x];  // here
  old[threadIdx.x] = in[threadIdx.x];
}
PROGRAM {
  int* values = counting(64);
  kernel<<<1, 32>>>(values, values + (fixed ? 32 : 0), unset(32));
}
}  // namespace restrict_called_in_place

namespace restrict_inputs_are_the_same_or_interleave {  // legal
__global__ void kernel(const int* __restrict__ a, const int* __restrict__ b,
                       int* __restrict__ out) {
  out[2 * threadIdx.x] = a[2 * threadIdx.x] * b[2 * threadIdx.x];
}
PROGRAM {
  int* values = counting(64);
  kernel<<<1, 32>>>(values, values, values + 1);
  EXPECT(fetch(values + 5) == 16);
}
}  // namespace restrict_inputs_are_the_same_or_interleave

namespace two_extern_shared_arrays {  // aliasing
__global__ void kernel(float* out) {
  extern __shared__ int low[];
  extern __shared__ float high[];
  const int t = threadIdx.x, start = fixed ? 64 : 0;
  low[t] = t;
  high[start + t] = 10 * t;  // here
  __syncthreads();
  out[t] = high[start + 63 - t] - low[63 - t];
}
PROGRAM {
  float* out = unset<float>(64);
  kernel<<<2, 64, 512>>>(out);
  EXPECT(fetch(out) == 567);
}
}  // namespace two_extern_shared_arrays

namespace two_histograms_in_two_extern_shared_arrays {  // aliasing optimized
__global__ void kernel(int* out) {
  extern __shared__ int by_row[], by_column[];
  const int t = threadIdx.x, start = fixed ? 8 : 0;
  if (t < 8) by_row[t] = by_column[start + t] = 0;
  __syncthreads();
  atomicAdd(&by_row[t / 8], 1);             // here
  atomicAdd(&by_column[start + t % 8], 1);  // here
  __syncthreads();
  if (t < 8) out[t] = by_row[t] * by_column[start + t];
}
PROGRAM { kernel<<<1, 64, 64>>>(unset(8)); }
}  // namespace two_histograms_in_two_extern_shared_arrays

namespace one_extern_shared_buffer_under_two_names {  // legal
__global__ void kernel(int4* out) {
  extern __shared__ int4 vectors[];
  extern __shared__ int scalars[];
  const int t = threadIdx.x;
  if (t < 16) vectors[t] = {};
  __syncthreads();
  if (t % 2 == 1) scalars[t] = t;
  __syncthreads();
  if (t < 16) out[t] = vectors[t];
  __syncthreads();
  scalars[t] += 1;
  __syncthreads();
  if (t < 16) out[16 + t] = vectors[t];
}
PROGRAM {
  int4* out = unset<int4>(32);
  kernel<<<1, 64, 256>>>(out);
  EXPECT(fetch(out + 16).y == 2);
}
}  // namespace one_extern_shared_buffer_under_two_names
