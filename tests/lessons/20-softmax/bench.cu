#include "bench/bench.hpp"
#include "softmax.hpp"

namespace course::bench {
namespace {

/// Whether the first, a middle and the last row of `out` are the softmax of those of `in`.
bool is_softmax(const Array<float>& in, const Array<float>& out, std::size_t rows, int cols) {
  for (const std::size_t row : {std::size_t{0}, rows / 2, rows - 1}) {
    const std::vector<float> scores = in.floats(row * cols, cols);
    const std::vector<float> actual = out.floats(row * cols, cols);
    double sum = 0;
    for (const double score : scores) sum += std::exp(score);
    for (int col = 0; col < cols; ++col) {
      if (!(std::abs(actual[col] * sum / std::exp(scores[col]) - 1) < 1e-3)) return false;
    }
  }
  return true;
}

void measure_step(const std::string& step, decltype(&softmax) function, int rows, int cols,
                  double goal) {
  if (!on_gpu) {
    cols = std::min(cols, 1 << 16);
    rows = std::clamp((1 << 17) / cols, 1, rows);
  }
  const std::size_t elements = std::size_t{1} * rows * cols;
  const Array<float> in(elements, std::normal_distribution<float>());
  const Array<float> out(elements);
  const std::string shape = std::to_string(rows) + ", " + std::to_string(cols);
  measure({
      .title = step + ": " + std::to_string(rows) + " rows of " + std::to_string(cols),
      .bytes = 2.0 * elements * sizeof(float),
      .answer = [&] { function(in.get(), out.get(), rows, cols, nullptr); },
      .library_name = "torch.softmax",
      .goal = goal,
      .pytorch = {"x = torch.randn(" + shape + ", device='cuda')", "torch.softmax(x, -1)"},
      .agrees = [&] { return is_softmax(in, out, rows, cols); },
  });
}

}  // namespace

void benchmark() {
  measure_step("Step 1, a warp for each row", softmax_warp, 1 << 17, 1024, 0);
  measure_step("Step 2, short rows", softmax_short, 1 << 17, 1024, 1);
  measure_step("Step 2, narrow rows", softmax_short, 1 << 20, 128, 1);
  measure_step("Step 3, long rows", softmax_long, 2048, 50'257, 1);
  measure_step("Step 4, split rows", softmax_split, 8, 1 << 22, 1);
}

}  // namespace course::bench
