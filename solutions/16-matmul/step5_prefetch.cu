// Step 5: ask for the next slice before multiplying this one.
#include "course/cuda_check.hpp"
#include "matmul.hpp"
#include "step4_slices.cuh"

__global__ void __launch_bounds__(threads, 2)
    prefetch_kernel(const float* a, const float* b, float* c, int m, int n, int k) {
  float sums[each][each] = {};

  __shared__ Slice slice;
  Part next = fetch(a, b, m, n, k, 0);
  for (int start = 0; start < k; start += depth) {
    stash(next, slice);
    __syncthreads();
    next = fetch(a, b, m, n, k, start + depth);  // Nothing waits for this until the next stash.
    multiply(slice, sums);
    __syncthreads();
  }

  store(sums, c, m, n);
}

// Step 6: a kernel for matrices that are made of whole tiles and whole slices.
namespace whole {

constexpr int rows = 8;  // A thread computes rows x cols elements, in squares of 4 x 4.
constexpr int cols = 16;
constexpr int down = tile / rows;  // A block has down x across threads.
constexpr int across = tile / cols;

// One thread's factors for one place along k.
struct alignas(16) Values {
  float a[rows];
  float b[cols];
};

__device__ inline Values read(const Slice& slice, int i, int x, int y) {
  Values values;
  for (int r = 0; r < rows; r += 4) copy_four(&values.a[r], &slice.a[i][r * down + y * 4]);
  for (int s = 0; s < cols; s += 4) copy_four(&values.b[s], &slice.b[i][s * across + x * 4]);
  return values;
}

// Goes to and fro, so that each multiply-add shares a factor with the one before it.
__device__ inline void multiply(const Values& values, float (&sums)[rows][cols]) {
#pragma unroll
  for (int r = 0; r < rows; ++r) {
    for (int j = 0; j < cols; ++j) {
      const int s = r % 2 == 0 ? j : cols - 1 - j;
      sums[r][s] += values.a[r] * values.b[s];
    }
  }
}

// With half as many threads as in step 5, each moves two parts of a slice.
struct Mover {
  const float* a;
  const float* b;
  int n, k;
  Part parts[2];

  __device__ Mover(const float* whole_a, const float* whole_b, int n, int k) : n(n), k(k) {
    const int thread = threadIdx.x;
    a = whole_a + (blockIdx.y * tile + thread / 2) * k + thread % 2 * 4;
    b = whole_b + thread / 32 * n + blockIdx.x * tile + thread % 32 * 4;
  }

  __device__ void fetch_next() {
    for (int p = 0; p < 2; ++p) parts[p].a = *reinterpret_cast<const float4*>(a + 64 * p * k);
    for (int p = 0; p < 2; ++p) parts[p].b = *reinterpret_cast<const float4*>(b + 4 * p * n);
    a += depth;
    b += depth * n;
  }

  __device__ void stash(Slice& slice) const {
    const int thread = threadIdx.x;
    for (int p = 0; p < 2; ++p) {
      const int row = thread / 2 + 64 * p;
      const int col = thread % 2 * 4;
      slice.a[col + 0][row] = parts[p].a.x;
      slice.a[col + 1][row] = parts[p].a.y;
      slice.a[col + 2][row] = parts[p].a.z;
      slice.a[col + 3][row] = parts[p].a.w;
    }
    for (int p = 0; p < 2; ++p) {
      *reinterpret_cast<float4*>(&slice.b[thread / 32 + 4 * p][thread % 32 * 4]) = parts[p].b;
    }
  }
};

__global__ void __launch_bounds__(down* across, 2)
    kernel(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ Slice slices[2];
  // Neighbouring lanes have the same columns, and shared memory serves such pairs at once.
  const int thread = threadIdx.x;
  const int x = thread / 2 % across;
  const int y = thread / 2 / across * 2 + thread % 2;
  float sums[rows][cols] = {};

  Mover mover(a, b, n, k);
  mover.fetch_next();
  mover.stash(slices[0]);
  __syncthreads();
  int current = 0;
  Values values = read(slices[0], 0, x, y);
  for (int start = 0; start < k; start += depth) {
    if (start + depth < k) mover.fetch_next();
#pragma unroll
    for (int i = 1; i <= depth; ++i) {
      if (i == depth) {  // This slice's last values are in registers, so change to the other.
        current ^= 1;
        mover.stash(slices[current]);
        __syncthreads();
      }
      const Values next = read(slices[current], i % depth, x, y);
      multiply(values, sums);
      values = next;
    }
  }

#pragma unroll
  for (int r = 0; r < rows; ++r) {
    const int row = blockIdx.y * tile + (r / 4 * down + y) * 4 + r % 4;
    for (int s = 0; s < cols; s += 4) {
      const float4 four = {sums[r][s], sums[r][s + 1], sums[r][s + 2], sums[r][s + 3]};
      store_four(c, m, n, row, blockIdx.x * tile + s * across + x * 4, four);
    }
  }
}

}  // namespace whole

void matmul_prefetch(const float* a, const float* b, float* c, int m, int n, int k) {
  if (m == 0 || n == 0) return;
  const dim3 blocks(tiles_in(n, tile), tiles_in(m, tile));
  if (m % tile == 0 && n % tile == 0 && k % depth == 0 && k > 0) {
    whole::kernel<<<blocks, whole::down * whole::across>>>(a, b, c, m, n, k);
    CUDA_CHECK(cudaGetLastError());
    return;
  }
  prefetch_kernel<<<blocks, dim3(side, side)>>>(a, b, c, m, n, k);
  CUDA_CHECK(cudaGetLastError());
}
