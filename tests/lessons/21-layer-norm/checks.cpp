#include <algorithm>
#include <cmath>

#include "layer_norm.hpp"
#include "operator_marks.hpp"

using namespace course::grading;

namespace {

struct Shape {
  int rows, cols;

  [[nodiscard]] std::size_t elements() const { return std::size_t{1} * rows * cols; }
};

constexpr Shape tallest{1 << 24, 256};
constexpr Shape widest{1 << 19, 8192};
constexpr Shape forward_marked{256, 1024};
// Enough rows for a grid that is sized by the GPU to give each block many.
constexpr Shape backward_marked{16384, 256};
constexpr Shape spread_marked{65536, 1024};

constexpr double bf16_roundoff = 0x1p-8;

Shape any_shape() {
  return GENERATE(Shape{4, 256}, Shape{0, 8}, Shape{1, 8}, Shape{3, 40}, Shape{33, 64},
                  Shape{5, 264}, Shape{67, 768}, Shape{3, 1000}, Shape{2, 1032}, Shape{3, 2056},
                  Shape{3, 4104}, Shape{2, 8184}, Shape{3, 8192}, Shape{1031, 16}, tallest, widest);
}

bool is_large(Shape shape) { return shape.elements() > backward_marked.elements(); }

std::vector<bf16> rounded(const std::vector<float>& values) {
  return {values.begin(), values.end()};
}

double wide(bf16 value) { return static_cast<float>(value); }

template <typename T>
double largest_of(const std::vector<T>& values) {
  double largest = 0;
  for (const T& value : values) largest = std::max<double>(largest, std::abs(float(value)));
  return largest;
}

/// Each row has a mean and a spread of its own, so that those of another row will not do.
std::vector<bf16> random_rows(Shape shape, float size) {
  std::vector<float> values = random_floats(shape.elements());
  const std::vector<float> means = random_floats(shape.rows);
  const std::vector<float> spreads = random_floats(shape.rows, 0.5, 2);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = size * (means[i / shape.cols] + spreads[i / shape.cols] * values[i]);
  }
  return rounded(values);
}

/// 1016, and one time in 32 the next bf16, which is 1020.
std::vector<bf16> rows_far_from_zero(Shape shape) {
  std::vector<bf16> values(shape.elements());
  for (bf16& value : values) value = random_bits() % 32 == 0 ? 1020.0F : 1016.0F;
  return values;
}

struct Statistics {
  Statistics(const std::vector<bf16>& h, Shape shape, double epsilon) {
    for (std::size_t start = 0; start < h.size(); start += shape.cols) {
      double sum = 0;
      for (int col = 0; col < shape.cols; ++col) sum += wide(h[start + col]);
      mean.push_back(sum / shape.cols);
      double squares = 0;
      for (int col = 0; col < shape.cols; ++col) {
        squares += std::pow(wide(h[start + col]) - mean.back(), 2);
      }
      rstd.push_back(1 / std::sqrt(squares / shape.cols + epsilon));
    }
  }

  std::vector<double> mean, rstd;
};

class Forward {
 public:
  Forward(Shape shape, std::vector<bf16> x, std::vector<bf16> residual, float epsilon = 1e-5F)
      : shape_(shape), epsilon_(epsilon), x_(std::move(x)), residual_(std::move(residual)) {}

  explicit Forward(Shape shape, float size = 1, float epsilon = 1e-5F)
      : shape_(shape),
        epsilon_(epsilon),
        x_(random_rows(shape, size)),
        residual_(random_rows(shape, size)) {}

  void solve(cudaStream_t stream = nullptr) const {
    layer_norm_forward(device_x_.data(), device_residual_.data(), device_gamma_.data(),
                       device_beta_.data(), h_.data(), y_.data(), mean_.data(), rstd_.data(),
                       shape_.rows, shape_.cols, epsilon_, stream);
  }

  /// `slack` widens the tolerances of rstd and y.
  void require_right(double slack = 1) const {
    const std::size_t cols = shape_.cols;
    std::vector<bf16> h(x_.size());
    for (std::size_t i = 0; i < h.size(); ++i) h[i] = float(x_[i]) + float(residual_[i]);
    const Statistics rows(h, shape_, epsilon_);
    std::vector<double> y(h.size());
    for (std::size_t i = 0; i < h.size(); ++i) {
      const double n = (wide(h[i]) - rows.mean[i / cols]) * rows.rstd[i / cols];
      y[i] = n * wide(gamma_[i % cols]) + wide(beta_[i % cols]);
    }
    REQUIRE_THAT(h_.read(), EqualTo(h).named("h").with_columns(cols));
    REQUIRE_THAT(mean_.read(),
                 CloseTo(as_floats(rows.mean), {0, 1e-5 * largest_of(h)}).named("mean"));
    REQUIRE_THAT(rstd_.read(), CloseTo(as_floats(rows.rstd), {slack * 1e-4, 0}).named("rstd"));
    const Tolerance tolerance{bf16_roundoff, slack * 1e-4 * largest_of(y)};
    REQUIRE_THAT(y_.read(), CloseTo(as_floats(y), tolerance).named("y").with_columns(cols));
    REQUIRE_THAT(device_x_.read(), EqualTo(x_).named("x"));
    REQUIRE_THAT(device_residual_.read(), EqualTo(residual_).named("residual"));
  }

 private:
  Shape shape_;
  float epsilon_;
  std::vector<bf16> x_, residual_;
  std::vector<bf16> gamma_ = rounded(random_floats(shape_.cols, -2, 2));
  std::vector<bf16> beta_ = rounded(random_floats(shape_.cols));
  DeviceBuffer<bf16> device_x_{x_}, device_residual_{residual_};
  DeviceBuffer<bf16> device_gamma_{gamma_}, device_beta_{beta_};
  DeviceBuffer<bf16> h_{poisoned<bf16>(x_.size())}, y_{poisoned<bf16>(x_.size())};
  DeviceBuffer<float> mean_{poisoned<float>(shape_.rows)}, rstd_{poisoned<float>(shape_.rows)};
};

class Backward {
 public:
  explicit Backward(Shape shape) : shape_(shape) {}

  void solve(cudaStream_t stream = nullptr) const {
    layer_norm_backward(device_dy_.data(), device_h_.data(), device_gamma_.data(), mean_.data(),
                        rstd_.data(), dh_.data(), dgamma_.data(), dbeta_.data(), shape_.rows,
                        shape_.cols, stream);
  }

  void require_dh() const {
    std::vector<double> dh(h_.size());
    for (int row = 0; row < shape_.rows; ++row) {
      const std::size_t start = std::size_t{1} * row * shape_.cols;
      const auto dn = [&](int col) { return wide(dy_[start + col]) * wide(gamma_[col]); };
      double a = 0;
      double b = 0;
      for (int col = 0; col < shape_.cols; ++col) {
        a += dn(col) / shape_.cols;
        b += dn(col) * n_[start + col] / shape_.cols;
      }
      for (int col = 0; col < shape_.cols; ++col) {
        dh[start + col] = rows_.rstd[row] * (dn(col) - a - n_[start + col] * b);
      }
    }
    const Tolerance tolerance{bf16_roundoff, 1e-4 * largest_of(dh)};
    REQUIRE_THAT(dh_.read(),
                 CloseTo(as_floats(dh), tolerance).named("dh").with_columns(shape_.cols));
    REQUIRE_THAT(device_dy_.read(), EqualTo(dy_).named("dy"));
    REQUIRE_THAT(device_h_.read(), EqualTo(h_).named("h"));
  }

  void require_parameters() const {
    std::vector<double> dgamma(shape_.cols);
    std::vector<double> dbeta(shape_.cols);
    for (std::size_t start = 0; start < h_.size(); start += shape_.cols) {
      for (int col = 0; col < shape_.cols; ++col) {
        dgamma[col] += wide(dy_[start + col]) * n_[start + col];
        dbeta[col] += wide(dy_[start + col]);
      }
    }
    const Tolerance tolerance{0, 1e-4 * shape_.rows};  // The terms are about 1 in size.
    REQUIRE_THAT(dgamma_.read(), CloseTo(as_floats(dgamma), tolerance).named("dgamma"));
    REQUIRE_THAT(dbeta_.read(), CloseTo(as_floats(dbeta), tolerance).named("dbeta"));
  }

 private:
  [[nodiscard]] std::vector<double> normalized() const {
    std::vector<double> n(h_.size());
    for (std::size_t i = 0; i < n.size(); ++i) {
      n[i] = (wide(h_[i]) - rows_.mean[i / shape_.cols]) * rows_.rstd[i / shape_.cols];
    }
    return n;
  }

  /// With a dy of pure noise, both averages of a wide row would be too near 0 to matter.
  [[nodiscard]] std::vector<bf16> gradient() const {
    std::vector<float> dy = random_floats(h_.size());
    for (std::size_t i = 0; i < dy.size(); ++i) dy[i] += static_cast<float>(0.5 + 0.3 * n_[i]);
    return rounded(dy);
  }

  Shape shape_;
  std::vector<bf16> h_ = random_rows(shape_, 1);
  std::vector<bf16> gamma_ = rounded(random_floats(shape_.cols, -0.5, 2));
  Statistics rows_{h_, shape_, 1e-3};
  std::vector<double> n_ = normalized();
  std::vector<bf16> dy_ = gradient();
  DeviceBuffer<bf16> device_dy_{dy_}, device_h_{h_}, device_gamma_{gamma_};
  DeviceBuffer<float> mean_{as_floats(rows_.mean)};
  DeviceBuffer<float> rstd_{as_floats(rows_.rstd)};
  DeviceBuffer<bf16> dh_{poisoned<bf16>(h_.size())};
  DeviceBuffer<float> dgamma_{poisoned<float>(shape_.cols)}, dbeta_{poisoned<float>(shape_.cols)};
};

constexpr course::sim::Sampling sampling{.blocks = 8, .steps_in_block = 100'000};

LargeProblem large_forward(Shape shape) {
  LargeProblem problem{.sampling = sampling};
  const auto x = problem.input<bf16>("x", shape.elements());
  const auto residual = problem.input<bf16>("residual", shape.elements());
  const auto gamma = problem.input<bf16>("gamma", shape.cols);
  const auto beta = problem.input<bf16>("beta", shape.cols);
  const auto h = problem.output<bf16>("h", shape.elements());
  const auto y = problem.output<bf16>("y", shape.elements());
  const auto mean = problem.output<float>("mean", shape.rows);
  const auto rstd = problem.output<float>("rstd", shape.rows);
  problem.solve = [=] {
    layer_norm_forward(x.data(), residual.data(), gamma.data(), beta.data(), h.data(), y.data(),
                       mean.data(), rstd.data(), shape.rows, shape.cols, 1e-5F, nullptr);
  };
  return problem;
}

LargeProblem large_backward(Shape shape) {
  LargeProblem problem{.sampling = sampling};
  const auto dy = problem.input<bf16>("dy", shape.elements());
  const auto h = problem.input<bf16>("h", shape.elements());
  const auto gamma = problem.input<bf16>("gamma", shape.cols);
  const auto mean = problem.input<float>("mean", shape.rows);
  const auto rstd = problem.input<float>("rstd", shape.rows);
  const auto dh = problem.output<bf16>("dh", shape.elements());
  const LargeArray<float> dgamma("dgamma", shape.cols), dbeta("dbeta", shape.cols);
  problem.solve = [=] {
    layer_norm_backward(dy.data(), h.data(), gamma.data(), mean.data(), rstd.data(), dh.data(),
                        dgamma.data(), dbeta.data(), shape.rows, shape.cols, nullptr);
  };
  return problem;
}

void require_large(const LargeProblem& problem) {
  advise("An int holds less than 2^31. Work out where a row starts as a size_t.");
  require_right_in_sample(problem);
}

/// Whole sectors count, so accesses that are not coalesced miss this target too.
void require_traffic(const Cost& cost, Shape shape, double most_bytes, const std::string& advice) {
  const auto elements = static_cast<double>(shape.elements());
  require_mark(cost, {.what = "bytes moved per element",
                      .count =
                          [](const Counters& c) {
                            return 32 * (c.global_loads.sectors + c.global_stores.sectors) +
                                   c.local_loads.bytes + c.local_stores.bytes;
                          },
                      .per = elements,
                      .at_most = most_bytes,
                      .advice = advice});
  require_mark(
      cost,
      {.what = "load and store requests per 1024 elements",
       .count =
           [](const Counters& c) { return c.global_loads.requests + c.global_stores.requests; },
       .per = elements / 1024,
       .at_most = 32,
       .advice =
           "A warp that moves one bf16 in each lane moves only 64 bytes. Load and store whole "
           "packs of eight."});
}

void require_backward_traffic(const Cost& cost) {
  require_traffic(
      cost, backward_marked, 9.5,
      "Read dy and h once, in packs, and take all three gradients from those. Partial "
      "sums count too, so give a block at least 16 rows, and store them 16 bytes at a time.");
}

}  // namespace

TEST_CASE_METHOD(Check, "the forward pass is right at every shape", "[forward][step:1][gpu]") {
  const Shape shape = any_shape();
  CASE("rows = {}, cols = {}", shape.rows, shape.cols);
  if (!is_large(shape)) {
    const Forward problem(shape);
    problem.solve();
    problem.require_right();
  } else if (!on_gpu()) {
    require_large(large_forward(shape));
  }
}

TEST_CASE_METHOD(Check, "and for rows that are tiny, huge or all zeros", "[scales][step:1][gpu]") {
  const auto [size, epsilon] =
      GENERATE(table<float, float>({{1e-3F, 1e-5F}, {1e-2F, 1e-3F}, {0, 1e-12F}, {1e6F, 1e-5F}}));
  CASE("values near {}, epsilon = {}", size, epsilon);
  advise("Add the epsilon that you are given to the variance, before you take the square root.");
  const Forward problem({5, 264}, size, epsilon);
  problem.solve();
  problem.require_right();
}

TEST_CASE_METHOD(Check, "the variance survives a large mean", "[variance][step:1][gpu]") {
  const Shape shape{8, GENERATE(1000, 4104)};
  CASE("values of 1016 and 1020, cols = {}", shape.cols);
  advise(
      "The average square is near a million here, where floats are 1/16 apart, and the variance is "
      "near 0.5. Subtract the mean from each value before you square it.");
  const Forward problem(shape, rows_far_from_zero(shape),
                        rounded(std::vector<float>(shape.elements())));
  problem.solve();
  problem.require_right(20);
}

TEST_CASE_METHOD(Check, "a row is read once, 16 bytes at a time", "[fused][step:2]") {
  const Forward problem(forward_marked);
  const Cost cost = cost_of([&] { problem.solve(); });
  problem.require_right();
  require_traffic(cost, forward_marked, 13,
                  "Keep each thread's elements of h in registers, from the addition to the end.");
  require_spread(large_forward(spread_marked), over_whole_gpu);
}

TEST_CASE_METHOD(Check, "dh is right at every shape", "[dh][step:3][gpu]") {
  const Shape shape = any_shape();
  CASE("rows = {}, cols = {}", shape.rows, shape.cols);
  if (!is_large(shape)) {
    const Backward problem(shape);
    problem.solve();
    problem.require_dh();
  } else if (!on_gpu()) {
    require_large(large_backward(shape));
  }
}

TEST_CASE_METHOD(Check, "dy and h are read once", "[one-pass][step:3][slow]") {
  const Backward problem(backward_marked);
  const Cost cost = cost_of([&] { problem.solve(); });
  problem.require_dh();
  require_backward_traffic(cost);
  require_spread(large_backward(spread_marked), over_whole_gpu);
}

TEST_CASE_METHOD(Check, "dgamma and dbeta are right at every shape", "[parameters][step:4][gpu]") {
  // A sample of the blocks cannot tell whether their sums are combined rightly. So in place of
  // the large shapes, one runs whole that is tall enough to fill the GPU with blocks.
  const Shape drawn = any_shape();
  if (is_large(drawn) && drawn.rows != tallest.rows) return;
  const Shape shape = is_large(drawn) ? Shape{45'000, 8} : drawn;
  CASE("rows = {}, cols = {}", shape.rows, shape.cols);
  const Backward problem(shape);
  problem.solve();
  problem.require_parameters();
}

TEST_CASE_METHOD(Check, "the columns are summed without atomics", "[atomics][step:4][slow]") {
  const Backward problem(backward_marked);
  const Cost cost = cost_of([&] { problem.solve(); });
  problem.require_parameters();
  require_mark(
      cost,
      {.what = "atomics per 1024 elements",
       .count =
           [](const Counters& c) { return c.global_atomics.threads + c.shared_atomics.threads; },
       .per = static_cast<double>(backward_marked.elements()) / 1024,
       .at_most = 2,
       .advice = "Atomics on one address take turns, in an order that changes from run to run. "
                 "Let each block store its partial sums, and add those up in a second kernel."});
  require_backward_traffic(cost);
}

TEST_CASE_METHOD(Check, "all work goes into the caller's stream", "[stream]") {
  const Shape shape{67, GENERATE(64, 4104)};
  CASE("rows = {}, cols = {}", shape.rows, shape.cols);
  const Forward forward(shape);
  require_in_stream([&](cudaStream_t stream) { forward.solve(stream); });
  forward.require_right();
  const Backward backward(shape);
  require_in_stream([&](cudaStream_t stream) { backward.solve(stream); });
  backward.require_dh();
  require_independent_calls(forward, Forward(shape));
  require_independent_calls(backward, Backward(shape));
}

TEST_CASE_METHOD(Check, "embeds sm_86 and compute_86 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_86", "compute_86"}));
}
