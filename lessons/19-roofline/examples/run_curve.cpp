// Calls `curve` once: course run --profile curve.cu examples/run_curve.cpp
#include "../kernels.hpp"
#include "floats.hpp"

int main(int argc, char** argv) {
  const int n = size_from(argc, argv, 1 << 21);
  const Floats in(n), coefficients(coefficient_count), out(n);
  curve(in.data, coefficients.data, out.data, n);
  CUDA_CHECK(cudaDeviceSynchronize());
}
