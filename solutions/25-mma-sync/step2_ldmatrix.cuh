// Step 2: load whole fragments from shared memory. `table.at(row, col)` points to the eight halves
// that start at that place, where `col` is a multiple of 8.
#pragma once

#include "fragments.cuh"

// Loads the 16 x 16 elements of a that start at (top, left).
template <typename Table>
__device__ void load_a(const Table& table, unsigned top, unsigned left, FragmentA& a) {
  const unsigned row = shared_address(table.at(top + lane() % 16, left + lane() / 16 * 8));
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(a.pairs[0]), "=r"(a.pairs[1]), "=r"(a.pairs[2]), "=r"(a.pairs[3])
               : "r"(row)
               : "memory");
}

// Loads the 16 x 16 elements of b that start at (top, left): 8 columns into each fragment.
template <typename Table>
__device__ void load_b(const Table& table, unsigned top, unsigned left, FragmentB& first,
                       FragmentB& second) {
  const unsigned row = shared_address(table.at(top + lane() % 16, left + lane() / 16 * 8));
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(first.pairs[0]), "=r"(first.pairs[1]), "=r"(second.pairs[0]),
                 "=r"(second.pairs[1])
               : "r"(row)
               : "memory");
}
