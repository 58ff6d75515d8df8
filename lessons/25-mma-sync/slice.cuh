// A block's slice of a and b in shared memory, and how it gets there.
#pragma once

#include "fragments.cuh"

constexpr int threads = 128;
constexpr int tile = 128;  // A block computes tile x tile elements of c.
constexpr int depth = 64;  // It goes along k in slices of this many.

// The layout of step 2: each piece is where you would expect it.
struct InOrder {
  static __device__ unsigned place(unsigned /*row*/, unsigned piece) { return piece; }
};

// Halves in pieces of eight, with no padding. The layout says where in its row a piece is kept.
template <int height, int width, typename Layout>
struct Table {
  int4 pieces[height][width / 8];

  __device__ const int4* at(unsigned row, unsigned col) const {
    return &pieces[row][Layout::place(row, col / 8)];
  }

  // Starts to copy in the part of a matrix that begins at (top, left).
  __device__ void request(const half* matrix, int rows, int cols, int top, int left) {
    constexpr int pieces_per_row = width / 8;
    const int row = threadIdx.x / pieces_per_row;
    const int col = threadIdx.x % pieces_per_row * 8;
    const half* from = matrix + (top + row) * cols + left + col;
    const int rows_left = left + col < cols ? rows - top - row : 0;
#pragma unroll
    for (int lower = 0; lower < height; lower += threads / pieces_per_row) {
      // The last operand says how many of the 16 bytes to read. The others become zeros.
      asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;"
                   :
                   : "r"(shared_address(at(row + lower, col))), "l"(from + lower * cols),
                     "r"(lower < rows_left ? 16 : 0)
                   : "memory");
    }
  }
};

template <typename Layout>
struct alignas(128) Slice {
  Table<tile, depth, Layout> a;
  Table<depth, tile, Layout> b;
};

// Starts the copies of a's half of the slice that begins at `start`. Beyond k it is all zeros.
template <typename Layout>
__device__ void request_a(Slice<Layout>& slice, const half* a, int m, int k, int start) {
  slice.a.request(a, m, k, blockIdx.y * tile, start);
}

// The same for b's half. It comes second, and makes one group of both halves.
template <typename Layout>
__device__ void request_b(Slice<Layout>& slice, const half* b, int k, int n, int start) {
  slice.b.request(b, k, n, start, blockIdx.x * tile);
  asm volatile("cp.async.commit_group;" ::: "memory");
}

// Returns when the whole block's groups have arrived, except for the newest `pending`.
template <int pending>
__device__ void wait_for_slices() {
  asm volatile("cp.async.wait_group %0;" : : "n"(pending) : "memory");
  __syncthreads();
}
