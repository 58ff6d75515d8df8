// Ordinary kernels that the model was developed on, beside the microbenchmarks.
#include <mma.h>

#include "timing.cuh"

__global__ void saxpy(const float* x, float* y, int n) {
  const int i = thread_index();
  if (i < n) y[i] = 0.5f * x[i] + y[i];
}

__global__ void stencil(const float* in, float* out, int side) {
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y, i = y * side + x;
  if (x > 0 && y > 0 && x < side - 1 && y < side - 1)
    out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
}

template <bool ReadsColumns>
__global__ void transpose(const float* in, float* out, int side) {
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
  const int along = y * side + x, across = x * side + y;
  out[ReadsColumns ? along : across] = in[ReadsColumns ? across : along];
}

template <int Padding>
__global__ void transpose_tiles(const float* in, float* out, int side) {
  __shared__ float tile[32][32 + Padding];
  const int x = threadIdx.x, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int y = threadIdx.y; y < 32; y += blockDim.y) tile[y][x] = in[(top + y) * side + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += blockDim.y) out[(left + y) * side + top + x] = tile[x][y];
}

template <bool Interleaved>
__global__ void tree_sum(const float* in, float* sums) {
  __shared__ float part[256];
  const int t = threadIdx.x;
  part[t] = in[thread_index()];
  __syncthreads();
  for (int step = 1; step < blockDim.x; step *= 2) {
    const int distance = Interleaved ? step : blockDim.x / 2 / step;
    if (Interleaved ? t % (2 * step) == 0 : t < distance) part[t] += part[t + distance];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = part[0];
}

__device__ float warp_total(float value) {
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

__global__ void matvec_by_thread(const float* a, const float* x, float* y, int columns) {
  float sum = 0;
  for (int j = 0; j < columns; ++j) sum += a[thread_index() * columns + j] * x[j];
  y[thread_index()] = sum;
}

__global__ void matvec_by_warp(const float* a, const float* x, float* y, int columns) {
  const int row = thread_index() / 32;
  float sum = 0;
  for (int j = threadIdx.x % 32; j < columns; j += 32) sum += a[row * columns + j] * x[j];
  sum = warp_total(sum);
  if (threadIdx.x % 32 == 0) y[row] = sum;
}

template <bool DownColumns>
__global__ void product(const float* a, const float* b, float* c, int n) {
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
  const int row = DownColumns ? x : y, column = DownColumns ? y : x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

template <int Each>
__global__ void product_tiles(const float* a, const float* b, float* c, int n, int depth) {
  constexpr int tile = 16 * Each;
  __shared__ float as[tile][16], bs[16][tile];
  const int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * tile, left = blockIdx.x * tile;
  float sums[Each][Each] = {};
  for (int start = 0; start < depth; start += 16) {
    for (int e = 0; e < Each; ++e) {
      as[y + 16 * e][x] = a[(top + y + 16 * e) * depth + start + x];
      bs[y][x + 16 * e] = b[(start + y) * n + left + x + 16 * e];
    }
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      for (int r = 0; r < Each; ++r)
        for (int s = 0; s < Each; ++s) sums[r][s] += as[y * Each + r][k] * bs[k][x * Each + s];
    __syncthreads();
  }
  for (int r = 0; r < Each; ++r)
    for (int s = 0; s < Each; ++s) c[(top + y * Each + r) * n + left + x * Each + s] = sums[r][s];
}

template <bool Staged>
__global__ void product_wmma(const half* a, const half* b, float* c, int n, int depth) {
  using namespace nvcuda::wmma;
  __shared__ alignas(32) half as[64][40], bs[64][40];
  const int warp = threadIdx.x / 32, row = warp / 2 * 32, column = warp % 2 * 32;
  a += blockIdx.y * 64 * depth;
  b += blockIdx.x * 64 * depth;
  fragment<accumulator, 16, 16, 16, float> sums[4];
  for (auto& sum : sums) fill_fragment(sum, 0);
  for (int start = 0; start < depth; start += 32) {
    if (Staged) {
      __syncthreads();
      for (int i = threadIdx.x; i < 256; i += 128) {
        const int r = i / 4, k = i % 4 * 8;
        reinterpret_cast<int4&>(as[r][k]) = reinterpret_cast<const int4&>(a[r * depth + start + k]);
        reinterpret_cast<int4&>(bs[r][k]) = reinterpret_cast<const int4&>(b[r * depth + start + k]);
      }
      __syncthreads();
    }
    const int pitch = Staged ? 40 : depth;
    for (int k = 0; k < 32; k += 16) {
      fragment<matrix_a, 16, 16, 16, half, row_major> fa[2];
      fragment<matrix_b, 16, 16, 16, half, col_major> fb[2];
      for (int i = 0; i < 2; ++i) {
        load_matrix_sync(fa[i], (Staged ? as[0] : a + start) + (row + 16 * i) * pitch + k, pitch);
        load_matrix_sync(fb[i], (Staged ? bs[0] : b + start) + (column + 16 * i) * pitch + k,
                         pitch);
      }
      for (int i = 0; i < 4; ++i) mma_sync(sums[i], fa[i / 2], fb[i % 2], sums[i]);
    }
  }
  c += (blockIdx.y * 64 + row) * n + blockIdx.x * 64 + column;
  for (int i = 0; i < 4; ++i)
    store_matrix_sync(c + i / 2 * 16 * n + i % 2 * 16, sums[i], n, mem_row_major);
}

template <int Lanes>
__global__ void softmax(const float* in, float* out, int columns) {
  const int first = thread_index() / Lanes * columns, lane = threadIdx.x % Lanes;
  float sum = 0;
  for (int j = lane; j < columns; j += Lanes) sum += expf(in[first + j]);
  if (Lanes == 32) sum = warp_total(sum);
  for (int j = lane; j < columns; j += Lanes) out[first + j] = expf(in[first + j]) / sum;
}

__global__ void convolve(const float* in, const float* taps, float* out, int width) {
  float sum = 0;
  for (int j = 0; j < width; ++j) sum += in[thread_index() + j] * taps[j];
  out[thread_index()] = sum;
}

template <class T>
__global__ void mandelbrot(int* out, int side, int limit) {
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
  const T real = T(3) * x / side - 2, imaginary = T(3) * y / side - T(1.5);
  T a = 0, b = 0;
  int steps = 0;
  for (; steps < limit && a * a + b * b < 4; ++steps) {
    const T next = a * a - b * b + real;
    b = 2 * a * b + imaginary;
    a = next;
  }
  out[y * side + x] = steps;
}

__global__ void sparse_rows(const int* lengths, const int* columns, const float* values,
                            const float* x, float* y) {
  const int first = thread_index() * 16;
  float sum = 0;
  for (int j = first; j < first + lengths[thread_index()]; ++j) sum += values[j] * x[columns[j]];
  y[thread_index()] = sum;
}

__global__ void potentials(const float4* charges, float* out, int count) {
  __shared__ float4 tile[128];
  const float4 own = charges[thread_index()];
  float sum = 0;
  for (int start = 0; start < count; start += 128) {
    tile[threadIdx.x] = charges[start + threadIdx.x];
    __syncthreads();
    for (const float4 other : tile) {
      const float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
      sum += other.w / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    }
    __syncthreads();
  }
  out[thread_index()] = sum;
}

__global__ void waves(const float* in, float* out) {
  const float x = in[thread_index()];
  out[thread_index()] = sinf(x) * cosf(2 * x) + powf(x + 1, 1.5f) + logf(x + 2);
}

__global__ void runs_of_floats(const float* in, float* out, int run) {
  for (int j = 0; j < run; ++j) out[thread_index() * run + j] = 2 * in[thread_index() * run + j];
}

__global__ void brighten(const unsigned char* in, unsigned char* out) {
  out[thread_index()] = min(in[thread_index()] + 40, 255);
}

__global__ void one_thread_sum(const float* in, float* out, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += in[i];
  *out = sum;
}

__global__ void add_in_memory(const float* in, float* out, int rows) {
  for (int r = 0; r < rows; ++r) out[thread_index()] += in[r * thread_count() + thread_index()];
}

__global__ void branches(float* out, int ways, int steps) {
  float x = threadIdx.x;
  for (int i = 0; i < steps; ++i) {
    switch ((threadIdx.x + i) % ways) {
      case 0:
        x = __sinf(x) + __cosf(x);
        break;
      case 1:
        x = sqrtf(x * x + 2);
        break;
      case 2:
        x = 1 / (x * x + 1);
        break;
      default:
        x = tanhf(x);
    }
  }
  out[thread_index()] = x;
}

void cases() {
  const auto square = [](int side, int x, int y) {
    return Shape{dim3(side / x, side / y), dim3(x, y)};
  };
  for (const int n : {64 * kilo, mega, 12 * mega})
    kernel("saxpy"s / (n / kilo), saxpy, threads(n), floats(n), floats(n), n);
  for (const int side : {1024, 3072}) {
    const Words matrix = floats(side * side);
    const Shape tiles{dim3(side / 32, side / 32), dim3(32, 8)};
    kernel("stencil"s / side, stencil, square(side, 16, 16), matrix, matrix, side);
    kernel("transpose/write"s / side, transpose<false>, square(side, 32, 8), matrix, matrix, side);
    kernel("transpose/read"s / side, transpose<true>, square(side, 32, 8), matrix, matrix, side);
    kernel("transpose/tiles"s / side, transpose_tiles<0>, tiles, matrix, matrix, side);
    kernel("transpose/padded"s / side, transpose_tiles<1>, tiles, matrix, matrix, side);
  }
  const Words big = floats(4 * mega);
  kernel("stencil/columns", stencil, square(1024, 1, 128), big, big, 1024);
  kernel("sum/interleaved", tree_sum<true>, threads(mega), big, big);
  kernel("sum/sequential", tree_sum<false>, threads(2 * mega), big, big);
  kernel("sum/one-thread", one_thread_sum, {1, 1}, big, big, 64 * kilo);
  kernel("sum/in-memory", add_in_memory, threads(16 * kilo), big, big, 128);
  kernel("matvec/thread/2048", matvec_by_thread, threads(2048), big, big, big, 2048);
  kernel("matvec/thread/32", matvec_by_thread, threads(128 * kilo), big, big, big, 32);
  kernel("matvec/warp", matvec_by_warp, threads(2048 * 32), big, big, big, 2048);
  kernel("product/rows", product<false>, square(384, 16, 16), big, big, big, 384);
  kernel("product/columns", product<true>, square(256, 32, 8), big, big, big, 256);
  kernel("product/tiles/1", product_tiles<1>, square(512, 16, 16), big, big, big, 512, 256);
  kernel("product/tiles/4", product_tiles<4>, {dim3(16, 16), dim3(16, 16)}, big, big, big, 1024,
         256);
  kernel("product/tiles/8", product_tiles<8>, {dim3(8, 8), dim3(16, 16)}, big, big, big, 1024, 256);
  kernel("product/wmma", product_wmma<false>, {dim3(16, 16), 128}, big, big, big, 1024, 512);
  kernel("product/wmma-staged", product_wmma<true>, {dim3(16, 16), 128}, big, big, big, 1024, 512);
  kernel("softmax/thread", softmax<1>, threads(4096, 128), big, big, 512);
  kernel("softmax/warp", softmax<32>, threads(4096 * 32), big, big, 1024);
  kernel("convolve", convolve, threads(mega), big, big, big, 31);
  kernel("mandelbrot/float", mandelbrot<float>, square(768, 16, 16), big, 768, 256);
  kernel("mandelbrot/double", mandelbrot<double>, square(512, 16, 16), big, 512, 256);
  kernel("sparse-rows", sparse_rows, threads(128 * kilo), random_ints(128 * kilo, 17),
         random_ints(2 * mega, 128 * kilo), big, big, big);
  kernel("potentials", potentials, threads(32 * kilo, 128), random_floats(128 * kilo), big, 256);
  kernel("math-library", waves, threads(2 * mega), random_floats(2 * mega), big);
  for (const int run : {4, 64})
    kernel("runs"s / run, runs_of_floats, threads(4 * mega / run), big, big, run);
  kernel("brighten", brighten, threads(8 * mega), big, big);
  for (const int ways : {1, 4}) kernel("branches"s / ways, branches, {sms * 4, 256}, big, ways, 32);
}
