#include "bench/bench.hpp"
#include "course/cuda_check.hpp"
#include "layer_norm.hpp"

namespace course::bench {
namespace {

constexpr float epsilon = 1e-5F;

bool is_near(double actual, double expected) {
  return std::abs(actual - expected) <= 0.01 * (1 + std::abs(expected));
}

std::vector<float> last_column(const Array<bf16>& matrix, int cols) {
  std::vector<bf16> column(matrix.size() / cols);
  CUDA_CHECK(cudaMemcpy2D(column.data(), sizeof(bf16), matrix.get() + cols - 1, cols * sizeof(bf16),
                          sizeof(bf16), column.size(), cudaMemcpyDeviceToHost));
  return {column.begin(), column.end()};
}

/// The inputs are random, mean and rstd included, so either pass can be timed without the other.
struct Layer {
  int rows, cols;
  std::size_t elements = std::size_t{1} * rows * cols;
  std::size_t last_row = elements - cols;
  std::normal_distribution<float> normal{};
  Array<bf16> x{elements, normal, 1}, other{elements, normal, 2};
  Array<bf16> gamma{std::size_t(cols), normal, 3}, beta{std::size_t(cols), normal, 4};

  [[nodiscard]] std::string shape() const {
    return std::to_string(rows) + " rows of " + std::to_string(cols);
  }

  [[nodiscard]] std::vector<std::string> pytorch(const std::vector<std::string>& rest) const {
    std::vector<std::string> lines{
        "rows, cols = " + std::to_string(rows) + ", " + std::to_string(cols),
        "x, other = torch.randn(2, rows, cols, device='cuda', dtype=torch.bfloat16)",
        "gamma, beta = torch.randn(2, cols, device='cuda', dtype=torch.bfloat16)"};
    lines.insert(lines.end(), rest.begin(), rest.end());
    return lines;
  }
};

void measure_forward(const Layer& layer) {
  const int cols = layer.cols;
  const Array<bf16> h(layer.elements), y(layer.elements);
  const Array<float> mean(layer.rows), rstd(layer.rows);
  const auto last_row_is_right = [&] {
    std::vector<float> sums = layer.x.floats(layer.last_row, cols);
    const auto residual = layer.other.floats(layer.last_row, cols);
    double average = 0, square = 0;
    for (int col = 0; col < cols; ++col) {
      sums[col] = bf16(sums[col] + residual[col]);
      average += double{sums[col]} / cols;
      square += double{sums[col]} * sums[col] / cols;
    }
    const auto gamma = layer.gamma.floats(0, cols), beta = layer.beta.floats(0, cols);
    const auto actual = y.floats(layer.last_row, cols);
    for (int col = 0; col < cols; ++col) {
      const double n = (sums[col] - average) / std::sqrt(square - average * average + epsilon);
      if (!is_near(actual[col], n * gamma[col] + beta[col])) return false;
    }
    return sums == h.floats(layer.last_row, cols);
  };
  measure({
      .title = "Forward, with the residual: " + layer.shape(),
      .bytes = 4.0 * layer.elements * sizeof(bf16),
      .answer =
          [&] {
            layer_norm_forward(layer.x.get(), layer.other.get(), layer.gamma.get(),
                               layer.beta.get(), h.get(), y.get(), mean.get(), rstd.get(),
                               layer.rows, cols, epsilon, nullptr);
          },
      .library_name = "PyTorch",
      .goal = 1,
      .pytorch = layer.pytorch({"torch.layer_norm(x + other, [cols], gamma, beta)"}),
      .agrees = last_row_is_right,
  });
}

void measure_backward(const Layer& layer) {
  const int cols = layer.cols;
  const Array<bf16>& h = layer.x;
  const Array<bf16>& dy = layer.other;
  const Array<float> mean(layer.rows, std::uniform_real_distribution<float>(-0.1F, 0.1F));
  const Array<float> rstd(layer.rows, std::uniform_real_distribution<float>(0.9F, 1.1F));
  const Array<bf16> dh(layer.elements);
  const Array<float> dgamma(cols), dbeta(cols);
  const auto last_row_is_right = [&] {
    const double row_mean = mean.floats(layer.rows - 1, 1)[0];
    const double row_rstd = rstd.floats(layer.rows - 1, 1)[0];
    const auto values = h.floats(layer.last_row, cols), gradient = dy.floats(layer.last_row, cols);
    const auto gamma = layer.gamma.floats(0, cols), actual = dh.floats(layer.last_row, cols);
    const auto n = [&](int col) { return (values[col] - row_mean) * row_rstd; };
    const auto dn = [&](int col) { return double{gradient[col]} * gamma[col]; };
    double a = 0, b = 0;
    for (int col = 0; col < cols; ++col) {
      a += dn(col) / cols;
      b += dn(col) * n(col) / cols;
    }
    for (int col = 0; col < cols; ++col) {
      if (!is_near(actual[col], row_rstd * (dn(col) - a - n(col) * b))) return false;
    }
    return true;
  };
  const auto last_column_is_right = [&] {
    const auto means = mean.floats(0, layer.rows), rstds = rstd.floats(0, layer.rows);
    const auto values = last_column(h, cols), gradient = last_column(dy, cols);
    double of_gamma = 0, of_beta = 0;
    for (int row = 0; row < layer.rows; ++row) {
      of_gamma += double{gradient[row]} * (values[row] - means[row]) * rstds[row];
      of_beta += gradient[row];
    }
    return is_near(dgamma.floats(cols - 1, 1)[0], of_gamma) &&
           is_near(dbeta.floats(cols - 1, 1)[0], of_beta);
  };
  measure({
      .title = "Backward: " + layer.shape(),
      .bytes = 3.0 * layer.elements * sizeof(bf16),
      .answer =
          [&] {
            layer_norm_backward(dy.get(), h.get(), layer.gamma.get(), mean.get(), rstd.get(),
                                dh.get(), dgamma.get(), dbeta.get(), layer.rows, cols, nullptr);
          },
      .library_name = "PyTorch",
      .goal = 1,
      .pytorch = layer.pytorch({
          "_, mean, rstd = torch.native_layer_norm(x, [cols], gamma, beta, 1e-5)",
          "backward = torch.ops.aten.native_layer_norm_backward",
          "backward(other, x, [cols], mean, rstd, gamma, beta, [True, True, True])",
      }),
      .agrees = [&] { return last_row_is_right() && last_column_is_right(); },
  });
}

}  // namespace

void benchmark() {
  for (const auto& [rows, cols] : {std::pair{65536, 768}, std::pair{16384, 4096}}) {
    const Layer layer{on_gpu ? rows : rows / 256, cols};
    measure_forward(layer);
    measure_backward(layer);
  }
}

}  // namespace course::bench
