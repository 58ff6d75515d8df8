namespace element_before_the_first {  // out-of-bounds
__global__ void kernel(const int* in, int* out) {
  const int i = global_index();
  out[i] = in[i] - (fixed && i == 0 ? 0 : in[i - 1]);  // here
}
PROGRAM { kernel<<<2, 64>>>(counting(128), unset(128)); }
}  // namespace element_before_the_first

namespace unsigned_index_wraps {  // out-of-bounds
__global__ void kernel(const int* in, int* out) {
  const unsigned before = threadIdx.x - 1;
  out[threadIdx.x] = fixed && threadIdx.x == 0 ? 0 : in[before];  // here
}
PROGRAM { kernel<<<1, 64>>>(counting(64), unset(64)); }
}  // namespace unsigned_index_wraps

namespace halo_without_room {  // out-of-bounds
__global__ void kernel(const int* in, int* out) {
  __shared__ int tile[fixed ? 66 : 64], weights[64];
  weights[threadIdx.x] = in[threadIdx.x];
  tile[threadIdx.x] = in[threadIdx.x];
  if (threadIdx.x < 2) tile[threadIdx.x + 64] = 0;  // here
  __syncthreads();
  out[threadIdx.x] = weights[63 - threadIdx.x] * tile[threadIdx.x + 2];  // here
}
PROGRAM { kernel<<<1, 64>>>(counting(64), unset(64)); }
}  // namespace halo_without_room

namespace shared_array_indexed_by_the_grid {  // out-of-bounds
__global__ void kernel(int* data) {
  __shared__ int tile[64];
  tile[fixed ? threadIdx.x : global_index()] = data[global_index()];  // here
  __syncthreads();
  data[global_index()] = tile[63 - threadIdx.x];
}
PROGRAM { kernel<<<4, 64>>>(counting(256)); }
}  // namespace shared_array_indexed_by_the_grid

namespace dynamic_size_left_out {  // out-of-bounds
__global__ void kernel(int* data) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = data[threadIdx.x];  // here
  __syncthreads();
  data[threadIdx.x] = tile[63 - threadIdx.x];
}
PROGRAM { kernel<<<1, 64, fixed ? 256 : 0>>>(counting(64)); }
}  // namespace dynamic_size_left_out

namespace local_array_into_the_next {  // out-of-bounds
__global__ void kernel(const int* in, int* out, int count) {
  int first[8], second[8];
  for (int i = 0; i < 8; ++i) first[i] = second[i] = i;
  for (int i = 0; i < count; ++i) first[in[i]] += 1;  // here
  out[threadIdx.x] = first[threadIdx.x] + second[7 - threadIdx.x];
}
PROGRAM { kernel<<<1, 8>>>(counting(16), unset(8), fixed ? 8 : 9); }
}  // namespace local_array_into_the_next

namespace constant_array_into_the_next {  // out-of-bounds
__constant__ int weights[4] = {1, 2, 3, 4}, others[4] = {5, 6, 7, 8};
__global__ void kernel(int* out, int count) {
  int sum = others[threadIdx.x];
  for (int i = 0; i < count; ++i) sum += weights[i];  // here
  out[threadIdx.x] = sum;
}
PROGRAM { kernel<<<1, 4>>>(unset(4), fixed ? 4 : 5); }
}  // namespace constant_array_into_the_next

namespace device_array_overrun {  // out-of-bounds
__device__ int table[100];
__global__ void kernel() { table[threadIdx.x] = 1; }  // here
PROGRAM { kernel<<<1, fixed ? 100 : 128>>>(); }
}  // namespace device_array_overrun

namespace bin_for_the_largest_value {  // out-of-bounds
__global__ void kernel(const int* in, int* bins) {
  atomicAdd(&bins[in[threadIdx.x] / 8], 1);  // here
}
PROGRAM { kernel<<<1, 65>>>(counting(65), zeros(fixed ? 9 : 8)); }
}  // namespace bin_for_the_largest_value

namespace vector_load_past_the_tail {  // out-of-bounds
__global__ void kernel(const float* in, float* out) {
  const float4 four = reinterpret_cast<const float4*>(in)[threadIdx.x];  // here
  out[threadIdx.x] = four.x + four.y + four.z + four.w;
}
PROGRAM { kernel<<<1, fixed ? 2 : 3>>>(counting<float>(10), unset<float>(3)); }
}  // namespace vector_load_past_the_tail

namespace array_in_the_arguments {  // out-of-bounds
struct Weights {
  int values[4];
};
__global__ void kernel(int* out, Weights weights) {
  out[threadIdx.x] = weights.values[threadIdx.x];  // here
}
PROGRAM { kernel<<<1, fixed ? 4 : 5>>>(unset(5), {{1, 2, 3, 4}}); }
}  // namespace array_in_the_arguments

namespace vector_load_at_an_offset {  // misaligned
__global__ void kernel(const float* in, float4* out) {
  out[threadIdx.x] = reinterpret_cast<const float4*>(in)[threadIdx.x];  // here
}
PROGRAM { kernel<<<1, 8>>>(counting<float>(64) + (fixed ? 4 : 1), unset<float4>(8)); }
}  // namespace vector_load_at_an_offset

namespace doubles_after_an_odd_count_of_ints {  // misaligned
__global__ void kernel(double* out, int ints) {
  extern __shared__ int memory[];
  auto* doubles = reinterpret_cast<double*>(memory + ints);
  doubles[threadIdx.x] = threadIdx.x;  // here
  __syncthreads();
  out[threadIdx.x] = doubles[7 - threadIdx.x];
}
PROGRAM { kernel<<<1, 8, 128>>>(unset<double>(8), fixed ? 4 : 3); }
}  // namespace doubles_after_an_odd_count_of_ints

namespace atomic_on_packed_bytes {  // misaligned
__global__ void kernel(char* bytes) {
  atomicAdd(reinterpret_cast<int*>(bytes + threadIdx.x * (fixed ? 4 : 5)), 1);  // here
}
PROGRAM { kernel<<<1, 4>>>(zeros<char>(64)); }
}  // namespace atomic_on_packed_bytes

namespace host_array_as_argument {                            // invalid-pointer
__global__ void kernel(int* data) { data[threadIdx.x] = 1; }  // here
PROGRAM {
  int host[32];
  kernel<<<1, 32>>>(fixed ? unset(32) : host);
  cudaDeviceSynchronize();
}
}  // namespace host_array_as_argument

namespace host_pointer_inside_a_struct {  // invalid-pointer
struct List {
  int* values;
};
__global__ void kernel(const List* list) { list->values[threadIdx.x] = 1; }  // here
PROGRAM {
  std::vector<int> host(32);
  const List list{fixed ? unset(32) : host.data()};
  List* copy = unset<List>(1);
  cudaMemcpy(copy, &list, sizeof list, cudaMemcpyHostToDevice);
  kernel<<<1, 32>>>(copy);
  cudaDeviceSynchronize();
}
}  // namespace host_pointer_inside_a_struct

namespace null_pointer {                                      // invalid-pointer
__global__ void kernel(int* data) { data[threadIdx.x] = 1; }  // here
PROGRAM { kernel<<<1, 32>>>(fixed ? unset(32) : nullptr); }
}  // namespace null_pointer

namespace object_made_on_the_host {  // invalid-pointer
struct Shape {
  __host__ __device__ virtual int sides() const { return 4; }
};
__global__ void make(Shape* shape) { new (shape) Shape; }
__global__ void kernel(const Shape* shape, int* out) { *out = shape->sides(); }  // here
PROGRAM {
  const Shape host;
  Shape* shape = unset<Shape>(1);
  cudaMemcpy(shape, &host, sizeof host, cudaMemcpyHostToDevice);
  if (fixed) make<<<1, 1>>>(shape);
  kernel<<<1, 1>>>(shape, unset(1));
}
}  // namespace object_made_on_the_host

namespace freed_in_a_kernel {  // use-after-free
__global__ void make(int** slot) {
  *slot = new int(7);
  if (!fixed) delete *slot;  // here
}
__global__ void kernel(int** slot, int* out) {
  *out = **slot;  // here
  if (fixed) delete *slot;
}
PROGRAM {
  int** slot = unset<int*>(1);
  make<<<1, 1>>>(slot);
  kernel<<<1, 1>>>(slot, unset(1));
}
}  // namespace freed_in_a_kernel

namespace endless_recursion {  // out-of-bounds
__device__ __noinline__ int depth(int n) {
  return n == 0 ? 0 : 3 * depth(n - 2) + n % 5;  // here
}
__global__ void kernel(int* out, int n) { *out = depth(n); }
PROGRAM { kernel<<<1, 1>>>(unset(1), fixed ? 6 : 7); }
}  // namespace endless_recursion

namespace pointer_into_the_middle {  // legal
__global__ void kernel(const int* middle, int* out) {
  __shared__ int memory[40];
  int* tile = memory + 4;
  const int t = threadIdx.x;
  tile[t] = middle[t - 16];
  if (t < 4) tile[t - 4] = tile[t + 32] = 0;
  __syncthreads();
  out[t] = tile[t - 4] + tile[t + 4];
}
PROGRAM {
  int* out = unset(32);
  kernel<<<1, 32>>>(counting(32) + 16, out);
  EXPECT(fetch(out + 31) == 27);
}
}  // namespace pointer_into_the_middle

namespace pointer_to_one_of_several_spaces {  // legal
__global__ void kernel(int* global, int* out) {
  __shared__ int first[32], second[32];
  int local[32];
  const unsigned t = threadIdx.x;
  int* chosen = t % 4 == 0 ? first : t % 4 == 1 ? second : t % 4 == 2 ? local : global;
  chosen[t] = t;
  __syncthreads();
  out[t] = chosen[global[t + 32] - 32];
}
PROGRAM {
  int* out = unset(32);
  kernel<<<1, 32>>>(counting(64), out);
  EXPECT(fetch(out + 30) == 30);
}
}  // namespace pointer_to_one_of_several_spaces

namespace freed_half_way_through_a_loop {  // use-after-free
__global__ void kernel(int* out, int count) {
  int* values = static_cast<int*>(malloc(count * sizeof(int)));
  for (int i = 0; i < count; ++i) values[i] = i;
#pragma unroll 1
  for (int i = 0; i < count; ++i) {
    out[i] = values[i];                                      // here
    if (i == (fixed ? count - 1 : count / 2)) free(values);  // here
  }
}
PROGRAM {
  int* out = unset(8);
  kernel<<<1, 1>>>(out, 8);
  EXPECT(fetch(out + 7) == 7);
}
}  // namespace freed_half_way_through_a_loop
