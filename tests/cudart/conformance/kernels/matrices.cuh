// The alignment of fragments in memory, and of the rows that ldmatrix and stmatrix move.
#pragma once

#include "case.cuh"

#include <mma.h>

namespace wmma = nvcuda::wmma;

enum class Where { shared, global, unknown };

template <Where where>
__device__ char* matrix_memory(char* global) {
  char* start = where == Where::global ? global : shared_zeros();
  // The compiler cannot tell which memory this is.
  if (where == Where::unknown && global == nullptr) start = global + threadIdx.y;
  return start;
}

template <class Fragment, class Element, Where where, int layout, bool stores>
__global__ void move_fragment(char* global, int* out, int offset, int stride) {
  auto* const start = reinterpret_cast<Element*>(matrix_memory<where>(global) + offset);
  Fragment fragment;
  if constexpr (stores) {
    for (int i = 0; i < fragment.num_elements; ++i) fragment.x[i] = Element(float(i + offset));
    wmma::store_matrix_sync(start, fragment, stride, wmma::layout_t(layout));  // stores a fragment
    __syncthreads();
    if (threadIdx.x == 0) *out = float(*start) != float(offset);
  } else {
    if constexpr (layout >= 0) {
      wmma::load_matrix_sync(fragment, start, stride, wmma::layout_t(layout));
    } else {
      wmma::load_matrix_sync(fragment, start, stride);  // loads a fragment
    }
    for (int i = 0; i < fragment.num_storage_elements; ++i)
      atomicOr(out, float(fragment.x[i]) != 0);
  }
}

// The numbers are the memory (shared, global, unknown), an offset in bytes, and a stride in
// elements.
template <class Fragment, class Element, int layout = -1, bool stores = false>
void fragment(Numbers n) {
  const auto kernel = n[0] == 0 ? move_fragment<Fragment, Element, Where::shared, layout, stores>
                      : n[0] == 1
                          ? move_fragment<Fragment, Element, Where::global, layout, stores>
                          : move_fragment<Fragment, Element, Where::unknown, layout, stores>;
  kernel<<<1, 32>>>(global_bytes, result, n[1], n[2]);
}

template <class T, class Layout, int m = 16, int n = 16, int k = 16>
using A = wmma::fragment<wmma::matrix_a, m, n, k, T, Layout>;
template <class T, class Layout, int m = 16, int n = 16, int k = 16>
using B = wmma::fragment<wmma::matrix_b, m, n, k, T, Layout>;
template <class T, int m = 16, int n = 16, int k = 16>
using C = wmma::fragment<wmma::accumulator, m, n, k, T>;

// Nothing aligns the tile, so it depends on where the other variable is put.
template <bool flag_first>
__global__ void load_beside_flag(int* out) {
  __shared__ volatile int early;
  __shared__ half tile[256];
  __shared__ volatile int late;
  if (!flag_first && threadIdx.x == 0) late = 0;
  for (int i = threadIdx.x; i < 256; i += 32) tile[i] = half(0.0f);
  if (flag_first && threadIdx.x == 0) early = 0;
  __syncthreads();
  A<half, wmma::row_major> fragment;
  wmma::load_matrix_sync(fragment, tile, 16);
  atomicOr(out, float(fragment.x[0]) + (flag_first ? early : late) + shared_address(tile) % 32);
}
inline void beside_flag(Numbers n) {
  (n[0] != 0 ? load_beside_flag<true> : load_beside_flag<false>)<<<1, 32>>>(result);
}

// Lanes from `first_lane` on add `offset` to the address of their row.
__global__ void move_rows(int* out, int form, int offset, int first_lane) {
  const unsigned row =
      shared_address(shared_zeros()) + threadIdx.x * 32 + (threadIdx.x >= first_lane ? offset : 0);
  int a = 0, b = 0, c = 0, d = 0;
  if (form == 0) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(a) : "r"(row));
  } else if (form == 1) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                 : "r"(row));
  } else {
    asm volatile("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%0], {%1, %1};" ::"r"(row), "r"(a));
  }
  atomicOr(out, a | b | c | d);
}
inline void rows(Numbers n) { move_rows<<<1, 32>>>(result, n[0], n[1], n[2]); }

__global__ void load_generic_rows(char* global, int* out, bool from_global) {
  const char* shared = shared_zeros();
  const char* row = (from_global ? global : shared) + threadIdx.x * 16;
  int value;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1];" : "=r"(value) : "l"(row));
  atomicOr(out, value);
}
inline void generic_rows(Numbers n) { load_generic_rows<<<1, 32>>>(global_bytes, result, n[0]); }
