// Step 1: describe a matrix to the tensor memory accelerator.
#pragma once

#include <cuda.h>

#include <cstdio>
#include <cstdlib>

// A row-major matrix of floats, to be copied in boxes of box_rows x box_cols.
inline CUtensorMap map_of(const float* matrix, int rows, int cols, unsigned box_rows,
                          unsigned box_cols, CUtensorMapSwizzle swizzle) {
  CUtensorMap map{};
  // TODO: Fill in the map with cuTensorMapEncodeTiled, and keep its result.
  const CUresult result = CUDA_SUCCESS;

  if (result != CUDA_SUCCESS) {
    std::fprintf(stderr, "No tensor map for a matrix of %d x %d: error %d\n", rows, cols, result);
    std::exit(EXIT_FAILURE);
  }
  return map;
}
