#include "bench/bench.hpp"
#include "course/cuda_check.hpp"
#include "filter.hpp"
#include "generic.cuh"

void course::bench::benchmark() {
  const int side = on_gpu ? 8192 : 256;
  const std::uniform_real_distribution<float> values(-1, 1);
  for (const int taps : {3, 5, 9}) {
    const Array<float> in((side + taps - 1) * (side + taps - 1), values, 1);
    const Array<float> weights(taps * taps, values, 2);
    const Array<float> out(side * side);
    const Array<float> expected(side * side);
    const std::string shape = std::to_string(taps) + " x " + std::to_string(taps);
    measure({
        .title = shape + " weights, " + std::to_string(side) + " x " + std::to_string(side),
        .flops = 2.0 * side * side * taps * taps,
        .answer = [&] { filter({in.get(), weights.get(), out.get(), side, side, taps, taps}); },
        .library_name = "generic kernel",
        .library =
            [&] {
              filter_kernel<<<dim3(side / 32, side / 32), dim3(32, 4)>>>(
                  in.get(), weights.get(), expected.get(), side, side, taps, taps);
              CUDA_CHECK(cudaGetLastError());
            },
        .agrees = [&] { return same(out, expected, 1e-5); },
    });
  }
}
