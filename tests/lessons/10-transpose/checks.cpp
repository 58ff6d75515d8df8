#include "grading/cost.hpp"
#include "grading/grading.hpp"
#include "grading/spread.hpp"

void transpose(const float* in, float* out, int rows, int cols);

using namespace course::grading;

namespace {

/// A matrix on the device, and room for its transpose.
class Problem {
 public:
  Problem(int rows, int cols)
      : rows_(rows),
        cols_(cols),
        values_(random_floats(rows_ * cols_)),
        in_(values_),
        out_(poisoned<float>(values_.size())) {}

  void solve() const {
    transpose(in_.data(), out_.data(), static_cast<int>(rows_), static_cast<int>(cols_));
  }

  void require_right() const {
    std::vector<float> expected(values_.size());
    for (std::size_t i = 0; i < values_.size(); ++i) {
      expected[i % cols_ * rows_ + i / cols_] = values_[i];
    }
    REQUIRE_THAT(out_.read(), EqualTo(expected).named("out").with_columns(rows_));
    REQUIRE_THAT(in_.read(), EqualTo(values_).named("in").with_columns(cols_));
  }

 private:
  std::size_t rows_, cols_;
  std::vector<float> values_;
  DeviceBuffer<float> in_, out_;
};

constexpr int largest_square = 31'622;

LargeProblem large_problem(int rows, int cols) {
  LargeProblem problem;
  const auto in = problem.input<float>("in", rows * cols);
  const auto out = problem.output<float>("out", rows * cols);
  problem.solve = [=] { transpose(in.data(), out.data(), rows, cols); };
  problem.expected = [=](std::size_t i) { return in[i % rows * cols + i / rows]; };
  problem.sampling.blocks = 16;
  return problem;
}

void check_shape(int rows, int cols) {
  CASE("{} x {}", rows, cols);
  if (rows * cols < large_sizes.front()) {
    const Problem problem(rows, cols);
    problem.solve();
    problem.require_right();
  } else if (!on_gpu()) {
    require_right_in_sample(large_problem(rows, cols));
  }
}

Cost cost_of_transpose() {
  const Problem problem(512, 768);
  Cost cost = cost_of([&] { problem.solve(); });
  problem.require_right();
  return cost;
}

}  // namespace

TEST_CASE_METHOD(Check, "square matrices of whole tiles", "[square][gpu]") {
  const int side = GENERATE(64, 256);
  check_shape(side, side);
}

TEST_CASE_METHOD(Check, "any shape", "[shapes][gpu]") {
  using Shape = std::pair<int, int>;
  const auto [rows, cols] =
      GENERATE(Shape{128, 256}, Shape{256, 128}, Shape{63, 65}, Shape{65, 63}, Shape{1, 1},
               Shape{1, 331}, Shape{331, 1}, Shape{257, 131}, Shape{128, 67}, Shape{67, 128},
               Shape{12, 20}, Shape{2200, 130}, Shape{130, 2200}, Shape{0, 5}, Shape{5, 0},
               Shape{largest_square, largest_square}, Shape{500'000, 2000}, Shape{2000, 500'000});
  check_shape(rows, cols);
}

TEST_CASE_METHOD(Check, "reads and writes are both coalesced", "[sectors]") {
  const Cost cost = cost_of_transpose();
  require_coalesced(cost, 1.25,
                    "Let threadIdx.x run along a row of `in` as you read, and along a row of `out` "
                    "as you write. To do both, put the tile into shared memory row by row, and "
                    "take it out column by column.");
  CASE("{0} x {0}", largest_square);
  require_spread(large_problem(largest_square, largest_square), over_whole_gpu);
}

TEST_CASE_METHOD(Check, "shared memory has few bank conflicts", "[banks]") {
  const Cost cost = cost_of_transpose();
  // Shuffles can turn the corner too, and need no banks.
  if (cost.total.shared_loads.requests == 0) {
    REQUIRE_OR_SAY(
        cost.total.global_stores.sectors * 16 <= cost.total.global_stores.bytes &&
            cost.total.global_loads.sectors * 16 <= cost.total.global_loads.bytes,
        "Nothing is read from shared memory yet, so there are no bank conflicts to count. "
        "Pass the tile through a __shared__ array first.");
  }
  require_few_bank_conflicts(cost, 4,
                             "Words that are a multiple of 32 apart share a bank. Give the tile's "
                             "rows a length that spreads a column over all 32 banks.");
}

TEST_CASE_METHOD(Check, "embeds sm_86 and compute_75 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_86", "compute_75"}));
}
