// Common patterns of access and of control, at several sizes, that the model was developed on.
#include <cuda_fp16.h>

#include "timing.cuh"

template <class T>
__global__ void triad(const T* a, const T* b, T* out, int n) {
  for (int i = thread_index(); i < n; i += thread_count()) out[i] = a[i] + T(3) * b[i];
}

__global__ void add_vectors(const float* a, const float* b, float* out, int n) {
  const int i = thread_index();
  if (i < n) out[i] = a[i] + b[i];
}

template <int Streams>
__global__ void add_streams(const float* __restrict__ in, float* __restrict__ out) {
  float sum = 0;
  for (int s = 0; s < Streams; ++s) sum += in[s * thread_count() + thread_index()];
  out[thread_index()] = sum;
}

__global__ void fill(float* out) { out[thread_index()] = threadIdx.x; }

__global__ void copy_with_stride(const float* in, float* out, int in_stride, int out_stride,
                                 int offset) {
  out[thread_index() * out_stride + offset] = in[thread_index() * in_stride + offset];
}

__global__ void permute(const int* places, const float* in, float* out, bool scatters) {
  const int i = thread_index(), place = places[i];
  out[scatters ? place : i] = in[scatters ? i : place];
}

__global__ void follow_links(const int* next, int* out, int steps) {
  int at = thread_index();
  for (int i = 0; i < steps; ++i) at = next[at];
  out[thread_index()] = at;
}

__global__ void dot_product(const float* a, const float* b, float* total, int n) {
  float sum = 0;
  for (int i = thread_index(); i < n; i += thread_count()) sum += a[i] * b[i];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

__global__ void column_means(const float* in, float* out, int rows) {
  float sum = 0;
  for (int r = 0; r < rows; ++r) sum += in[r * thread_count() + thread_index()];
  out[thread_index()] = sum / rows;
}

__global__ void private_histogram(const int* in, int* bins, int n, int count) {
  extern __shared__ int own[];
  for (int i = threadIdx.x; i < count; i += blockDim.x) own[i] = 0;
  __syncthreads();
  for (int i = thread_index(); i < n; i += thread_count()) atomicAdd(&own[in[i]], 1);
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x) atomicAdd(&bins[i], own[i]);
}

__global__ void global_histogram(const int* in, int* bins) {
  atomicAdd(&bins[in[thread_index()]], 1);
}
__global__ void largest(const int* in, int* most) { atomicMax(most, in[thread_index()]); }
__global__ void sums_of_segments(const float* in, float* sums, int length) {
  atomicAdd(&sums[thread_index() / length], in[thread_index()]);
}

__global__ void stencil_in_tiles(const float* in, float* out, int side) {
  __shared__ float tile[20][36];
  const int left = blockIdx.x * 32, top = blockIdx.y * 16, x = threadIdx.x, y = threadIdx.y;
  for (int i = y * 32 + x; i < 20 * 36; i += 512)
    tile[i / 36][i % 36] = in[(top + i / 36) * (side + 4) + left + i % 36];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 25; ++k) sum += (k + 1) * tile[y + k / 5][x + k % 5];
  out[(top + y) * side + left + x] = sum;
}

__global__ void seven_points(const float* in, float* out, int side) {
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
  const int plane = side * side, i = z * plane + y * side + x;
  if (min(min(x, y), z) == 0 || max(max(x, y), z) == side - 1) return;
  out[i] = in[i - 1] + in[i + 1] + in[i - side] + in[i + side] + in[i - plane] + in[i + plane] -
           6 * in[i];
}

__global__ void to_grey(const unsigned char* rgb, unsigned char* grey) {
  const unsigned char* pixel = rgb + 3 * thread_index();
  grey[thread_index()] = 0.299f * pixel[0] + 0.587f * pixel[1] + 0.114f * pixel[2];
}

struct Record {
  float fields[12];
};
__global__ void scale_records(const Record* in, Record* out) {
  Record record = in[thread_index()];
  for (float& field : record.fields) field *= 2;
  out[thread_index()] = record;
}

template <int Size>
__global__ void count_privately(const int* in, int* out, int steps) {
  int counts[Size] = {};
  for (int i = 0; i < steps; ++i) ++counts[in[i * thread_count() + thread_index()] % Size];
  int most = 0;
  for (const int count : counts) most = max(most, count);
  out[thread_index()] = most;
}

__global__ void bubble_sort(const float* in, float* out, int size) {
  float values[32];
  for (int i = 0; i < size; ++i) values[i] = in[i * thread_count() + thread_index()];
  for (int end = size - 1; end > 0; --end) {
    for (int i = 0; i < end; ++i) {
      const float a = values[i], b = values[i + 1];
      if (a > b) values[i] = b, values[i + 1] = a;
    }
  }
  out[thread_index()] = values[size / 2];
}

__global__ void common_divisors(const unsigned* in, unsigned* out) {
  unsigned a = in[thread_index()], b = in[thread_index() + 1];
  while (b != 0) {
    const unsigned rest = a % b;
    a = b, b = rest;
  }
  out[thread_index()] = a;
}

__global__ void remainders(const long long* in, long long* out, long long divisor) {
  long long x = in[thread_index()];
  for (int i = 0; i < 8; ++i) x += x / (divisor + i) * 7 + x % 1000003;
  out[thread_index()] = x;
}

template <class T>
__global__ void newton(const float* in, float* out, int steps) {
  T x = in[thread_index()] + 1;
  for (int i = 0; i < steps; ++i) x = (x + 2 / sqrt(x)) / T(2.1);
  out[thread_index()] = x;
}

template <class T>
__global__ void damped_waves(const float* in, float* out, int terms, float frequency) {
  const T x = in[thread_index()];
  T sum = 0;
  for (int i = 1; i <= terms; ++i) sum += sin(frequency * i * x) * exp(-x * i);
  out[thread_index()] = sum;
}

__global__ void double_constants(const float* in, float* out) {
  float x = in[thread_index()];
  for (int i = 0; i < 32; ++i) x = 0.9 * x + 0.1;
  out[thread_index()] = x;
}

__global__ void two_paths(float* out, int group, int steps) {
  float x = threadIdx.x;
  if (threadIdx.x / group % 2 == 0) {
    for (int i = 0; i < steps; ++i) x = x * 0.99f + 0.3f;
  } else {
    for (int i = 0; i < steps; ++i) x = fmaxf(x * x - 1.1f, -x * 0.5f);
  }
  out[thread_index()] = x;
}

__global__ void bodies(const float4* at, float4* pull, int count) {
  const float4 own = at[thread_index()];
  float4 sum{};
  for (int j = 0; j < count; ++j) {
    const float4 other = at[j];
    const float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
    const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    const float strength = other.w * inverse * inverse * inverse;
    sum.x += dx * strength, sum.y += dy * strength, sum.z += dz * strength;
  }
  pull[thread_index()] = sum;
}

template <class T, int Tile>
__global__ void product_in_tiles(const T* a, const T* b, T* c, int n, int depth) {
  __shared__ T as[Tile][Tile], bs[Tile][Tile];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * Tile + y, column = thread_index();
  T sum = 0;
  for (int start = 0; start < depth; start += Tile) {
    as[y][x] = a[row * depth + start + x];
    bs[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < Tile; ++k) sum += as[y][k] * bs[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void scan_by_tree(const int* in, int* out) {
  __shared__ int sums[1024];
  const int t = threadIdx.x, first = blockIdx.x * 1024;
  sums[t] = in[first + t], sums[t + 512] = in[first + t + 512];
  for (int span = 1; span < 1024; span *= 2) {
    __syncthreads();
    if (const int i = 2 * span * (t + 1) - 1; i < 1024) sums[i] += sums[i - span];
  }
  for (int span = 256; span > 0; span /= 2) {
    __syncthreads();
    if (const int i = 2 * span * (t + 1) - 1; i + span < 1024) sums[i + span] += sums[i];
  }
  __syncthreads();
  out[first + t] = sums[t], out[first + t + 512] = sums[t + 512];
}

__global__ void scan_by_shuffles(const int4* in, int4* out) {
  int4 v = in[thread_index()];
  v.y += v.x, v.z += v.y, v.w += v.z;
  int sum = v.w;
  for (int distance = 1; distance < 32; distance *= 2) {
    const int below = __shfl_up_sync(~0U, sum, distance);
    if (threadIdx.x % 32 >= distance) sum += below;
  }
  sum -= v.w;
  out[thread_index()] = {v.x + sum, v.y + sum, v.z + sum, v.w + sum};
}

__global__ void softmax_by_block(const float* in, float* out, int columns) {
  __shared__ float parts[256];
  const int t = threadIdx.x, first = blockIdx.x * columns;
  const auto combine = [&](float value, auto operation) {
    __syncthreads();
    parts[t] = value;
    for (int distance = 128; distance > 0; distance /= 2) {
      __syncthreads();
      if (t < distance) parts[t] = operation(parts[t], parts[t + distance]);
    }
    __syncthreads();
    return parts[0];
  };
  float most = -1e30f, sum = 0;
  for (int j = t; j < columns; j += 256) most = fmaxf(most, in[first + j]);
  most = combine(most, [](float a, float b) { return fmaxf(a, b); });
  for (int j = t; j < columns; j += 256) sum += expf(in[first + j] - most);
  sum = combine(sum, [](float a, float b) { return a + b; });
  for (int j = t; j < columns; j += 256) out[first + j] = expf(in[first + j] - most) / sum;
}

__global__ void sparse_rows_by_warp(const int* columns, const float* values, const float* x,
                                    float* y, int length) {
  const int row = thread_index() / 32;
  float sum = 0;
  for (int j = row * length + threadIdx.x % 32; j < (row + 1) * length; j += 32)
    sum += values[j] * x[columns[j]];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x % 32 == 0) y[row] = sum;
}

__global__ void hashes(unsigned* out, int steps) {
  unsigned x = thread_index();
  for (int i = 0; i < steps; ++i) x = scramble(x + i);
  out[thread_index()] = x;
}

void cases() {
  const Words small = floats(4 * mega), big = floats(16 * mega), random = random_floats(2 * mega),
              bits = random_ints(2 * mega, ~0U);
  for (const int n : {2, 3, 4, 8})
    kernel("add"s / n, add_vectors, threads(n * mega), big, big, big, n * mega);
  kernel("triad/float", triad<float>, {sms * 16, 256}, big, big, big, 8 * mega);
  kernel("triad/double", triad<double>, {sms * 4, 512}, big, big, big, 6 * mega);
  kernel("triad/half", triad<half>, threads(4 * mega), big, big, big, 4 * mega);
  kernel("triad/few-blocks", triad<float>, {32, 256}, big, big, big, mega);
  kernel("streams/4", add_streams<4>, threads(4 * mega), big, big);
  kernel("streams/16", add_streams<16>, threads(mega), big, big);
  kernel("fill", fill, threads(16 * mega, 512), big);
  for (const int stride : {2, 4, 16}) {
    const Shape shape = threads(std::min(4 * mega, 16 * mega / stride));
    kernel("read-every"s / stride, copy_with_stride, shape, big, big, stride, 1, 0);
    kernel("write-every"s / stride, copy_with_stride, shape, big, big, 1, stride, 0);
  }
  kernel("misaligned", copy_with_stride, threads(8 * mega), big, big, 1, 1, 3);
  for (const int n : {1, 16}) {
    const Words places{mega, [=](unsigned i) { return i * 2654435761U % (n * mega); }};
    kernel("gather-of"s / n, permute, threads(mega), places, big, big, false);
    kernel("scatter-to"s / n, permute, threads(mega), places, big, big, true);
  }
  kernel("links/few", follow_links, {16, 64}, random_ints(2 * mega, 2 * mega), small, 128);
  kernel("links/many", follow_links, {512, 256}, random_ints(2 * mega, 2 * mega), small, 16);
  kernel("dot/loop", dot_product, {sms * 4, 256}, big, big, floats(1), 12 * mega);
  kernel("dot/one-each", dot_product, threads(mega), big, big, floats(1), mega);
  kernel("column-means/narrow", column_means, threads(2 * kilo), big, small, 1024);
  kernel("column-means/wide", column_means, threads(32 * kilo), big, small, 512);
  for (const int bins : {64, 2048}) {
    kernel("histogram/private"s / bins, private_histogram, {sms * 4, 256, 4 * bins},
           random_ints(4 * mega, bins), small, 4 * mega, bins);
  }
  for (const int bins : {100, 1000, 16 * kilo})
    kernel("histogram/global"s / bins, global_histogram, threads(mega), random_ints(mega, bins),
           small);
  kernel("largest", largest, threads(2 * mega), bits, floats(1));
  for (const int length : {8, 1024})
    kernel("segments"s / length, sums_of_segments, threads(mega), small, small, length);
  kernel("stencil-in-tiles", stencil_in_tiles, {dim3(48, 96), dim3(32, 16)}, small, small, 1536);
  for (const int side : {128, 224}) {
    kernel("seven-points"s / side, seven_points, {dim3(side / 32, side / 8, side), dim3(32, 8)},
           big, big, side);
  }
  kernel("grey", to_grey, threads(4 * mega), small, small);
  kernel("records", scale_records, threads(256 * kilo), small, small);
  kernel("private-counts/16", count_privately<16>, threads(64 * kilo), random_ints(2 * mega, 1024),
         small, 32);
  kernel("private-counts/256", count_privately<256>, threads(32 * kilo),
         random_ints(2 * mega, 1024), small, 64);
  kernel("bubble-sort", bubble_sort, threads(64 * kilo, 128), random, small, 24);
  kernel("divisors", common_divisors, threads(512 * kilo), bits, small);
  kernel("remainders", remainders, threads(256 * kilo), bits, small, 12345);
  kernel("newton/float", newton<float>, threads(512 * kilo), random, small, 24);
  kernel("newton/double", newton<double>, threads(256 * kilo), random, small, 16);
  kernel("damped-waves/float", damped_waves<float>, threads(512 * kilo), random, small, 16, 3);
  kernel("damped-waves/double", damped_waves<double>, threads(256 * kilo), random, small, 12, 3);
  kernel("double-constants", double_constants, threads(mega), random, small);
  for (const int group : {1, 32})
    kernel("two-paths"s / group, two_paths, threads(256 * kilo), small, group, 400);
  kernel("bodies/few", bodies, threads(4 * kilo), random, small, 2048);
  kernel("bodies/many", bodies, threads(128 * kilo), random, small, 256);
  kernel("tiles/float", product_in_tiles<float, 32>, {dim3(16, 16), dim3(32, 32)}, small, small,
         small, 512, 512);
  kernel("tiles/double", product_in_tiles<double, 16>, {dim3(32, 32), dim3(16, 16)}, small, small,
         small, 512, 256);
  kernel("scan/tree", scan_by_tree, {2048, 512}, small, small);
  kernel("scan/shuffles", scan_by_shuffles, threads(3 * mega), big, big);
  kernel("block-softmax/1024", softmax_by_block, {2048, 256}, small, small, 1024);
  kernel("block-softmax/16384", softmax_by_block, {512, 256}, big, big, 16384);
  kernel("sparse-rows-by-warp", sparse_rows_by_warp, threads(32 * kilo * 32),
         random_ints(2 * mega, 32 * kilo), small, small, small, 50);
  kernel("hashes/full", hashes, threads(256 * kilo), small, 256);
  kernel("hashes/one-block-each", hashes, {512, 128, 200 * kilo}, small, 512);
}
