// Step 2: load whole fragments from shared memory. `table.at(row, col)` points to the eight halves
// that start at that place, where `col` is a multiple of 8.
#pragma once

#include "fragments.cuh"

// Loads the 16 x 16 elements of a that start at (top, left).
template <typename Table>
__device__ void load_a(const Table& table, unsigned top, unsigned left, FragmentA& a) {
  // TODO: Work out which row this lane names, and load all four pairs with one ldmatrix.
}

// Loads the 16 x 16 elements of b that start at (top, left): 8 columns into each fragment.
template <typename Table>
__device__ void load_b(const Table& table, unsigned top, unsigned left, FragmentB& first,
                       FragmentB& second) {
  // TODO: Load both fragments with one ldmatrix that transposes.
}
