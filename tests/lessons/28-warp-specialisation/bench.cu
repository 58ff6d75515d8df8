#include "bench/matmul.cuh"
#include "matmul.hpp"

void course::bench::benchmark() {
  measure_products<half>("cuBLAS", 1.00, {{"Product", matmul}});
  if (on_gpu) measure_products<half>("cuBLAS", 0, {{"Product", matmul}}, 8192);
}
