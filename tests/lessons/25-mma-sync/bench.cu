#include "bench/matmul.cuh"
#include "matmul.hpp"

void course::bench::benchmark() {
  measure_products<half>("cuBLAS", 0.55,
                         {{"Step 1, lanes", matmul_lanes},
                          {"Step 2, ldmatrix", matmul_ldmatrix},
                          {"Step 3, swizzle", matmul_swizzled},
                          {"Step 4, pipeline", matmul_pipeline}});
  if (on_gpu) measure_products<half>("cuBLAS", 0, {{"Step 4, pipeline", matmul_pipeline}}, 8192);
}
