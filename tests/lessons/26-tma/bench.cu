#include "bench/bench.hpp"
#include "transpose.hpp"

static __global__ void plain_transpose(const float* in, float* out, int side) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i % side * side + i / side];
}

void course::bench::benchmark() {
  const int side = on_gpu ? 16384 : 256;
  const int n = side * side;
  const Array<float> in(n, std::uniform_real_distribution<float>(-1, 1));
  const Array<float> expected(n);
  const Array<float> copy(n);
  plain_transpose<<<n / 256, 256>>>(in.get(), expected.get(), side);
  const auto measure_step = [&](const std::string& name, auto transpose, double goal) {
    const Array<float> out(n);
    measure({
        .title = name + ", " + std::to_string(side) + " x " + std::to_string(side) + " floats",
        .bytes = 2.0 * n * sizeof(float),
        .answer = [&] { transpose(in.get(), out.get(), side, side); },
        .library_name = "cudaMemcpy",
        .library =
            [&] { cudaMemcpyAsync(copy.get(), in.get(), n * sizeof(float), cudaMemcpyDefault); },
        .goal = goal,
        .agrees = [&] { return same(out, expected); },
    });
  };
  measure_step("transpose_tiles", transpose_tiles, 0);
  measure_step("transpose_pipeline", transpose_pipeline, 0.95);
}
