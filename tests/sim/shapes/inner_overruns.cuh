// Overruns that stay inside one buffer, or inside a block's extern __shared__ memory.

template <class T>
struct Image {
  T* pixels;
  size_t pitch;
  __host__ __device__ T* row(int y) const { return (T*)((char*)pixels + y * pitch); }
};

template <class T>
Image<T> pitched(int width, int height, bool clear_padding = false) {
  Image<T> image{};
  cudaMallocPitch(&image.pixels, &image.pitch, width * sizeof(T), height);
  buffers.push_back(image.pixels);
  cudaMemset2D(image.pixels, image.pitch, 0, clear_padding ? image.pitch : width * sizeof(T),
               height);
  return image;
}

namespace rows_written_by_width {  // out-of-bounds
__global__ void kernel(char* image, size_t step) {
  image[blockIdx.x * step + threadIdx.x] = 1;  // here
}
PROGRAM {
  const auto image = pitched<char>(100, 8);
  kernel<<<8, 100>>>(image.pixels, fixed ? image.pitch : 100);
  EXPECT(fetch(image.row(7) + 99) == 1);
}
}  // namespace rows_written_by_width

namespace rows_read_by_width {  // out-of-bounds
__global__ void kernel(const float* image, size_t step, float* out) {
  out[global_index()] = image[blockIdx.x * step + threadIdx.x] + 1;  // here
}
PROGRAM {
  const auto image = pitched<float>(100, 9);
  kernel<<<9, 100>>>(image.pixels, fixed ? image.pitch / 4 : 100, unset<float>(900));
}
}  // namespace rows_read_by_width

namespace cleared_rows_read_by_width {  // out-of-bounds
__global__ void kernel(const float* image, size_t step, float* out) {
  out[global_index()] = image[blockIdx.x * step + threadIdx.x] + 1;  // here
}
PROGRAM {
  const auto image = pitched<float>(96, 16, true);
  kernel<<<16, 96>>>(image.pixels, fixed ? image.pitch / 4 : 96, unset<float>(16 * 96));
}
}  // namespace cleared_rows_read_by_width

namespace column_one_past_the_width {  // out-of-bounds
__global__ void kernel(cudaPitchedPtr volume, int width) {
  float* row =
      (float*)((char*)volume.ptr + (blockIdx.y * volume.ysize + blockIdx.x) * volume.pitch);
  if (threadIdx.x < width + !fixed) row[threadIdx.x] = 1;  // here
}
PROGRAM {
  cudaPitchedPtr volume{};
  cudaMalloc3D(&volume, make_cudaExtent(48 * sizeof(float), 4, 3));
  buffers.push_back(volume.ptr);
  kernel<<<dim3(4, 3), 64>>>(volume, 48);
}
}  // namespace column_one_past_the_width

namespace whole_pitch_cleared_and_summed {  // legal
__global__ void clear(int* words) { words[global_index()] = 0; }
__global__ void sum(Image<int> image, int* total) {
  for (int x = threadIdx.x; x < image.pitch / 4; x += blockDim.x)
    atomicAdd(total, image.row(blockIdx.x)[x] + 1);
}
PROGRAM {
  const auto image = pitched<int>(70, 6);
  int* total = zeros(1);
  clear<<<6 * image.pitch / 128, 32>>>(image.pixels);
  sum<<<6, 32>>>(image, total);
  EXPECT(fetch(total) == 6 * image.pitch / 4);
}
}  // namespace whole_pitch_cleared_and_summed

namespace rows_rounded_up_to_vectors {  // legal
__global__ void fill(Image<float> image) {
  for (int part = 0; part < 4; ++part) image.row(blockIdx.x)[4 * threadIdx.x + part] = 2;
}
__global__ void copy(Image<float> from, Image<float> to) {
  ((float4*)to.row(blockIdx.x))[threadIdx.x] = ((float4*)from.row(blockIdx.x))[threadIdx.x];
}
PROGRAM {
  const auto filled = pitched<float>(37, 5), bare = pitched<float>(37, 5),
             to = pitched<float>(37, 5);
  fill<<<5, 10>>>(filled);
  copy<<<5, 10>>>(bare, to);
  copy<<<5, 10>>>(filled, to);
  EXPECT(fetch(to.row(4) + 36) == 2);
}
}  // namespace rows_rounded_up_to_vectors

namespace pitched_buffer_used_as_a_plain_one {  // legal
__global__ void kernel(int* data) { ++data[global_index()]; }
PROGRAM {
  const auto image = pitched<int>(100, 8);
  cudaMemcpy(image.pixels, counting(800), 800 * sizeof(int), cudaMemcpyDeviceToDevice);
  kernel<<<8, 100>>>(image.pixels);
  EXPECT(fetch(image.pixels + 799) == 800);
}
}  // namespace pitched_buffer_used_as_a_plain_one

namespace carved_array_without_room_for_its_halo {  // out-of-bounds
__global__ void kernel(const float* in, float* out, int n) {
  extern __shared__ float pool[];
  float *tile = pool, *weights = pool + n + (fixed ? 2 : 0);
  const int t = threadIdx.x;
  weights[t] = 100 + t;
  __syncthreads();
  for (int i = t; i < n + 2; i += n) tile[i] = in[i];  // here
  __syncthreads();
  out[t] = weights[t] * (tile[t] + tile[t + 2]);
}
PROGRAM {
  float* out = unset<float>(64);
  kernel<<<1, 64, 130 * sizeof(float)>>>(counting<float>(66), out, 64);
  EXPECT(fetch(out) == 200);
}
}  // namespace carved_array_without_room_for_its_halo

namespace halo_stored_in_the_next_carved_array {  // out-of-bounds
__global__ void kernel(const float* in, float* out, int n) {
  extern __shared__ float pool[];
  float *tile = pool, *weights = pool + n + fixed;
  const int t = threadIdx.x;
  tile[t] = in[t];
  weights[t] = 100 + t;
  if (t == 0) tile[n] = 0;  // here
  __syncthreads();
  out[t] = weights[t] * (tile[t + 1] - tile[t]);
}
PROGRAM { kernel<<<1, 64, 129 * sizeof(float)>>>(counting<float>(64), unset<float>(64), 64); }
}  // namespace halo_stored_in_the_next_carved_array

namespace carved_keys_run_into_their_counts {  // out-of-bounds
__global__ void kernel(const int* in, int* out, int n) {
  extern __shared__ int words[];
  int *keys = words, *counts = words + n;
  const int t = threadIdx.x;
  if (t < 16) counts[t] = 0;
  __syncthreads();
  if (t < n + !fixed) keys[t] = in[t];  // here
  __syncthreads();
  if (t < n) atomicAdd(&counts[keys[t] % 16], 1);
  __syncthreads();
  if (t < 16) out[t] = counts[t];
}
PROGRAM { kernel<<<1, 64, 64 * sizeof(int)>>>(counting(64), unset(16), 48); }
}  // namespace carved_keys_run_into_their_counts

namespace stencil_with_patched_borders {  // legal
__global__ void kernel(const int* in, int* out, int n) {
  extern __shared__ int words[];
  const int t = threadIdx.x;
  words[t] = 0;
  __syncthreads();
  words[t + 1] = in[t] + 1;
  if (t == 0) words[n + 1] = 0;
  if (t == n - 1) words[n] = -1;
  __syncthreads();
  out[t] = words[t] + words[t + 1] + words[t + 2];
}
PROGRAM {
  int* out = unset(32);
  kernel<<<1, 32, 34 * sizeof(int)>>>(counting(32), out, 32);
  EXPECT(fetch(out + 31) == 30);
}
}  // namespace stencil_with_patched_borders

namespace carved_arrays_overlap_and_race {  // out-of-bounds
__global__ void kernel(const int* in, int* out) {
  extern __shared__ int words[];
  int *keys = words, *values = words + (fixed ? 64 : 60);
  keys[threadIdx.x] = in[threadIdx.x];  // here
  values[threadIdx.x] = -1 - threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = keys[63 - threadIdx.x] + values[63 - threadIdx.x];
}
PROGRAM { kernel<<<1, 64, 128 * sizeof(int)>>>(counting(64), unset(64)); }
}  // namespace carved_arrays_overlap_and_race

namespace carved_tile_padded_and_then_loaded {  // legal
__global__ void kernel(const int* in, int* out, int count) {
  extern __shared__ int words[];
  const int t = threadIdx.x;
  words[blockDim.x + t] = 0;
  __syncthreads();
  for (int i = t; i < count; i += blockDim.x) words[i] = in[i] + 1;
  __syncthreads();
  out[t] = words[t] + words[blockDim.x + t];
}
PROGRAM {
  int* out = unset(32);
  kernel<<<1, 32, 64 * sizeof(int)>>>(counting(40), out, 40);
  EXPECT(fetch(out) == 34);
}
}  // namespace carved_tile_padded_and_then_loaded

namespace carved_array_overrun_and_then_reused {  // legal
__global__ void kernel(const int* in, int* out, int n) {
  extern __shared__ int words[];
  const int t = threadIdx.x;
  words[t] = in[t];
  __syncthreads();
  int* sums = words + n;
  if (t < n) sums[t] = words[t] + words[n - 1 - t] + t;
  __syncthreads();
  if (t < n) out[t] = sums[n - 1 - t];
}
PROGRAM {
  int* out = unset(50);
  kernel<<<1, 64, 100 * sizeof(int)>>>(counting(64), out, 50);
  EXPECT(fetch(out + 49) == 49);
}
}  // namespace carved_array_overrun_and_then_reused

namespace load_hoisted_out_of_a_loop {  // out-of-bounds
__global__ void kernel(const float* in, float* out, int n, int last) {
  float sum = 0;
  for (int i = 0; i < n; ++i) {
    sum += in[i];
    sum *= in[last];  // here
  }
  out[threadIdx.x] = sum;
}
PROGRAM { kernel<<<1, 4>>>(counting<float>(8), unset<float>(4), 8, fixed ? 7 : 8); }
}  // namespace load_hoisted_out_of_a_loop

namespace stores_of_two_branches_merged {  // out-of-bounds
__global__ void kernel(float* out, float value) {
  if (threadIdx.x > 3) {
    out[threadIdx.x + (fixed ? 5 : 6)] = value;  // here
  } else {
    out[threadIdx.x * 2] = value + 1;
  }
}
PROGRAM { kernel<<<1, 8>>>(unset<float>(13), 1); }
}  // namespace stores_of_two_branches_merged

namespace bad_index_passed_to_an_inlined_function {  // out-of-bounds optimized
__device__ __forceinline__ int element(const int* in, int i) { return in[i]; }
__global__ void kernel(const int* in, int* out) {
  out[threadIdx.x] = element(in, threadIdx.x + !fixed);  // here
}
PROGRAM { kernel<<<1, 32>>>(counting(32), unset(32)); }
}  // namespace bad_index_passed_to_an_inlined_function

namespace index_overflows_int {  // out-of-bounds
__global__ void kernel(char* table, int row, int columns) {
  const auto start = std::conditional_t<fixed, size_t, int>(row) * columns;
  table[start + int(threadIdx.x)] = 1;  // here
}
PROGRAM {
  char* table = nullptr;
  cudaMalloc(&table, size_t{33000} * 65536);
  buffers.push_back(table);
  kernel<<<1, 32>>>(table, 32999, 65536);
}
}  // namespace index_overflows_int
