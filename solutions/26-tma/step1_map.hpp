// Step 1: describe a matrix to the tensor memory accelerator.
#pragma once

#include <cuda.h>

#include <cstdio>
#include <cstdlib>

// A row-major matrix of floats, to be copied in boxes of box_rows x box_cols.
inline CUtensorMap map_of(const float* matrix, int rows, int cols, unsigned box_rows,
                          unsigned box_cols, CUtensorMapSwizzle swizzle) {
  CUtensorMap map{};
  const cuuint64_t sizes[] = {static_cast<cuuint64_t>(cols), static_cast<cuuint64_t>(rows)};
  const cuuint64_t row_bytes[] = {cols * sizeof(float)};
  const cuuint32_t box[] = {box_cols, box_rows};
  const cuuint32_t steps[] = {1, 1};
  const CUresult result =
      cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, const_cast<float*>(matrix),
                             sizes, row_bytes, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
                             CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);

  if (result != CUDA_SUCCESS) {
    std::fprintf(stderr, "No tensor map for a matrix of %d x %d: error %d\n", rows, cols, result);
    std::exit(EXIT_FAILURE);
  }
  return map;
}
