#include "bench/matmul.cuh"
#include "matmul.hpp"

void course::bench::benchmark() {
  measure_products<float>("cuBLAS", 0.95,
                          {{"Step 1, naive", matmul_naive},
                           {"Step 2, shared tiles", matmul_shared},
                           {"Step 3, register tiles", matmul_registers},
                           {"Step 4, vectors", matmul_vectors},
                           {"Steps 5 and 6, prefetch", matmul_prefetch}});
  if (on_gpu) {
    measure_products<float>("cuBLAS", 0, {{"Steps 5 and 6, prefetch", matmul_prefetch}}, 8192);
  }
}
