#include "bench/matmul.cuh"
#include "matmul.hpp"

void course::bench::benchmark() {
  measure_products<half>(
      "cuBLAS", 0.80,
      {{"Step 1, warpgroups", matmul_warpgroups}, {"Step 2, pipeline", matmul_pipeline}});
  if (on_gpu) measure_products<half>("cuBLAS", 0, {{"Step 2, pipeline", matmul_pipeline}}, 8192);
}
