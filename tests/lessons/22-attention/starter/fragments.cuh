// Fragments of 16 x 16, like those of wmma, but it is known which lane holds which sum.
//
// All 32 lanes of a warp call each function together. The bodies are inline PTX, which lesson 25
// explains. They need sm_80 or later. The task needs only the comments.
#pragma once

#include <cuda_fp16.h>

// The left and the right factor of a product.
struct Left {
  unsigned pairs[4];
};
struct Right {
  unsigned pairs[4];
};

// An accumulator. A lane holds four sums in each of two rows: at[r][c] is the one in row
// row_of(r) and column col_of(c). Sums{} is all zeros.
struct Sums {
  float at[2][4];
};

__device__ inline int lane() { return threadIdx.x % 32; }
__device__ inline int row_of(int r) { return lane() / 4 + 8 * r; }
__device__ inline int col_of(int c) { return 2 * (lane() % 4) + c % 2 + 8 * (c / 2); }

// The loads take a square of a row-major matrix in shared memory. Its corner and its stride, which
// is counted in halves, must both come to a multiple of 16 bytes.
__device__ inline Left load_left(const half* corner, int stride) {
  const unsigned row = __cvta_generic_to_shared(corner + lane() % 16 * stride + lane() / 16 * 8);
  Left f;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(f.pairs[0]), "=r"(f.pairs[1]), "=r"(f.pairs[2]), "=r"(f.pairs[3])
               : "r"(row)
               : "memory");
  return f;
}

__device__ inline Right load_right(const half* corner, int stride) {
  const unsigned row = __cvta_generic_to_shared(corner + lane() % 16 * stride + lane() / 16 * 8);
  Right f;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(f.pairs[0]), "=r"(f.pairs[1]), "=r"(f.pairs[2]), "=r"(f.pairs[3])
               : "r"(row)
               : "memory");
  return f;
}

// The rows of the square become the columns of the factor.
__device__ inline Right load_right_transposed(const half* corner, int stride) {
  const int down = lane() % 8 + lane() / 16 * 8;
  const unsigned row = __cvta_generic_to_shared(corner + down * stride + lane() / 8 % 2 * 8);
  Right f;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(f.pairs[0]), "=r"(f.pairs[1]), "=r"(f.pairs[2]), "=r"(f.pairs[3])
               : "r"(row)
               : "memory");
  return f;
}

// sums += left * right
__device__ inline void multiply_add(Sums& sums, const Left& left, const Right& right) {
#pragma unroll
  for (int c = 0; c < 4; c += 2) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums.at[0][c]), "+f"(sums.at[0][c + 1]), "+f"(sums.at[1][c]), "+f"(sums.at[1][c + 1])
        : "r"(left.pairs[0]), "r"(left.pairs[1]), "r"(left.pairs[2]), "r"(left.pairs[3]),
          "r"(right.pairs[c]), "r"(right.pairs[c + 1]));
  }
}

// Rounds the sums to halves, as the left factor of another product. No value leaves its lane.
__device__ inline Left to_left(const Sums& sums) {
  Left f;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const float* pair = &sums.at[i % 2][i / 2 * 2];
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(f.pairs[i]) : "f"(pair[1]), "f"(pair[0]));
  }
  return f;
}

// 2 to the power of x, in one instruction. Unlike exp2f, it gives 0 for results below 2^-126.
__device__ inline float fast_exp2(float x) {
  float power;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x));
  return power;
}
