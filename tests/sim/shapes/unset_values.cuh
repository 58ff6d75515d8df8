namespace total_never_zeroed {                               // uninitialized
__global__ void kernel(int* total) { atomicAdd(total, 1); }  // here
PROGRAM { kernel<<<2, 64>>>(fixed ? zeros(1) : unset(1)); }
}  // namespace total_never_zeroed

namespace output_never_zeroed {  // uninitialized
__global__ void kernel(const float* in, float* out) {
  for (int k = 0; k < 4; ++k) out[threadIdx.x] += in[k];  // here
}
PROGRAM { kernel<<<1, 64>>>(counting<float>(4), fixed ? zeros<float>(64) : unset<float>(64)); }
}  // namespace output_never_zeroed

namespace memset_in_elements {                                           // uninitialized
__global__ void kernel(int* bins) { atomicAdd(&bins[threadIdx.x], 1); }  // here
PROGRAM {
  int* bins = unset(64);
  cudaMemset(bins, 0, fixed ? 64 * sizeof(int) : 64);
  kernel<<<1, 64>>>(bins);
}
}  // namespace memset_in_elements

namespace input_never_copied {  // uninitialized
__global__ void kernel(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x]; }  // here
PROGRAM { kernel<<<1, 64>>>(fixed ? counting(64) : unset(64), unset(64)); }
}  // namespace input_never_copied

namespace border_never_written {  // uninitialized
__global__ void kernel(const int* in, int* out) {
  const unsigned i = threadIdx.x + 1;
  out[i] = in[i - 1] + in[i + 1];  // here
}
PROGRAM {
  int *first = counting(34), *second = fixed ? zeros(34) : unset(34);
  kernel<<<1, 32>>>(first, second);
  kernel<<<1, 32>>>(second, first);
}
}  // namespace border_never_written

namespace shared_bins_never_zeroed {  // uninitialized
__global__ void kernel(const int* in, int* out) {
  __shared__ int bins[8];
  if (fixed && threadIdx.x < 8) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[in[threadIdx.x] % 8], 1);  // here
  __syncthreads();
  if (threadIdx.x < 8) out[threadIdx.x] = bins[threadIdx.x];
}
PROGRAM { kernel<<<1, 64>>>(counting(64), unset(8)); }
}  // namespace shared_bins_never_zeroed

namespace sums_of_warps_that_do_not_exist {  // uninitialized
__global__ void kernel(int* out) {
  __shared__ int sums[32];
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = 1;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  int sum = fixed && threadIdx.x >= blockDim.x / 32 ? 0 : sums[threadIdx.x];  // here
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(whole_warp, sum, step);
  if (threadIdx.x == 0) *out = sum;
}
PROGRAM {
  int* out = unset(1);
  kernel<<<1, 128>>>(out);
  EXPECT(fetch(out) == 4);
}
}  // namespace sums_of_warps_that_do_not_exist

namespace shared_memory_kept_between_launches {  // uninitialized
__global__ void kernel(int* data, bool first) {
  __shared__ int tile[32];
  if (first) tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[31 - threadIdx.x];  // here
}
PROGRAM {
  int* data = counting(32);
  kernel<<<1, 32>>>(data, true);
  kernel<<<1, 32>>>(data, fixed);
}
}  // namespace shared_memory_kept_between_launches

namespace local_counts_never_zeroed {  // uninitialized
__global__ void kernel(const int* in, int* out) {
  int counts[16];
  for (int i = 0; i < (fixed ? 16 : 0); ++i) counts[i] = 0;
  for (int i = 0; i < 40; ++i) ++counts[in[i] % 16];  // here
  out[threadIdx.x] = counts[threadIdx.x];             // here
}
PROGRAM { kernel<<<1, 16>>>(counting(40), unset(16)); }
}  // namespace local_counts_never_zeroed

namespace sum_without_a_start {  // uninitialized
__global__ void kernel(const float* in, float* out, int n) {
  float sum;
  if constexpr (fixed) sum = 0;
  for (int i = 0; i < n; ++i) sum += in[i];  // here
  out[threadIdx.x] = sum;                    // here
}
PROGRAM { kernel<<<1, 32>>>(counting<float>(10), unset<float>(32), 10); }
}  // namespace sum_without_a_start

namespace unset_value_decides_a_branch {  // uninitialized
__global__ void kernel(const int* flags, int* out) {
  if (flags[threadIdx.x] != 0) atomicAdd(out, 1);  // here
}
PROGRAM { kernel<<<1, 32>>>(fixed ? zeros(32) : unset(32), zeros(1)); }
}  // namespace unset_value_decides_a_branch

namespace unset_index {  // uninitialized
__global__ void kernel(const int* places, int* out) { out[places[threadIdx.x]] = 1; }  // here
PROGRAM { kernel<<<1, 32>>>(fixed ? counting(32) : unset(32), zeros(32)); }
}  // namespace unset_index

namespace struct_with_padding {  // legal
struct alignas(16) Item {
  char tag;
  int count;
  short size;
};
__global__ void fill(Item* items) {
  items[threadIdx.x].tag = 1;
  items[threadIdx.x].count = threadIdx.x;
  items[threadIdx.x].size = 3;
}
__global__ void reverse(const Item* in, Item* out) {
  __shared__ Item tile[32];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[31 - threadIdx.x];
}
PROGRAM {
  Item *in = unset<Item>(32), *out = unset<Item>(32);
  fill<<<1, 32>>>(in);
  reverse<<<1, 32>>>(in, out);
  EXPECT(fetch(&out->count) == 31);
}
}  // namespace struct_with_padding

namespace unused_part_of_a_tile {  // legal
__global__ void kernel(const int* in, int* out, int n) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  if (t < n) tile[t] = in[t];
  __syncthreads();
  const int doubled = 2 * tile[t ^ 1];
  if (t < n) out[t] = doubled;
}
PROGRAM { kernel<<<1, 64>>>(counting(40), unset(40), 40); }
}  // namespace unused_part_of_a_tile

namespace fourth_component_unused {  // legal
__global__ void fill(float4* points) {
  float4& point = points[threadIdx.x];
  point.x = point.y = point.z = 2;
}
__global__ void kernel(const float4* points, float* out) {
  const float4 point = points[threadIdx.x];
  out[threadIdx.x] = point.x * point.y * point.z;
}
PROGRAM {
  float4* points = unset<float4>(32);
  fill<<<1, 32>>>(points);
  kernel<<<1, 32>>>(points, unset<float>(32));
}
}  // namespace fourth_component_unused

namespace set_and_used_under_one_condition {  // legal
__global__ void kernel(const int* in, int* out, int n) {
  const int t = threadIdx.x;
  int value;
  if (t < n) value = in[t];
  __syncthreads();
  if (t < n) out[n - 1 - t] = value;
}
PROGRAM { kernel<<<1, 64>>>(counting(40), unset(40), 40); }
}  // namespace set_and_used_under_one_condition

namespace device_variables_start_at_zero {  // legal
__device__ int counts[8];
__global__ void kernel(int* out) { out[threadIdx.x] = ++counts[threadIdx.x]; }
PROGRAM {
  int* out = unset(8);
  kernel<<<1, 8>>>(out);
  EXPECT(fetch(out + 7) == 1);
}
}  // namespace device_variables_start_at_zero
