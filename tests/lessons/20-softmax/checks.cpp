#include <algorithm>
#include <cfloat>
#include <cmath>
#include <span>

#include "operator_marks.hpp"
#include "softmax.hpp"

using namespace course::grading;

namespace {

using Softmax = decltype(&softmax);

struct Shape {
  int rows, cols;
  Margins margins = {};  ///< Of `in` and `out`

  [[nodiscard]] std::size_t elements() const { return std::size_t{1} * rows * cols; }
};

constexpr int most_rows = 1 << 24;
constexpr int most_cols = 1 << 22;
// Its rows look fit for float4, but its matrices start one float past a 16-byte boundary.
constexpr Shape unaligned{2, 1024, {.before = 1}};
constexpr Shape square{100, 100};

// Results below the smallest normal float may become 0.
constexpr Tolerance tolerance{.relative = 1e-4, .absolute = 1e-30};

std::size_t any_of(std::span<float> row) { return random_bits() % row.size(); }

/// A kind of row, made from one of ordinary scores.
struct Scores {
  const char* name;
  void (*change)(std::span<float> row, int number);
  const char* advice;
};

// In a long row, a sum that lacks an ordinary element would still be within the tolerance.
constexpr Scores ordinary{"ordinary scores",
                          [](std::span<float> row, int) {
                            row.front() += std::log(static_cast<float>(row.size()));
                            row.back() += std::log(static_cast<float>(row.size()));
                          },
                          ""};

constexpr Scores extremes[] = {
    {"scores near 1000",
     [](std::span<float> row, int) { std::ranges::for_each(row, [](float& x) { x += 1000; }); },
     "expf overflows above 88. Subtract the row's maximum from each score first."},
    {"scores near -1000",
     [](std::span<float> row, int) { std::ranges::for_each(row, [](float& x) { x -= 1000; }); },
     "A maximum that starts at 0, or a 0 that stands in for a missing column, is larger than all "
     "of these scores."},
    {"one score far above the rest",
     [](std::span<float> row, int number) {
       // In a square matrix each column has its turn, so a maximum must look at all of them.
       const std::size_t far = number == 0 ? 0 : number == 1 ? row.size() - 1 : any_of(row);
       row[row.size() <= square.cols ? number % row.size() : far] += 200;
     },
     "Every thread needs the maximum of the whole row, and a sum that was made with a smaller "
     "maximum must be rescaled."},
    {"half of the scores are masked",
     [](std::span<float> row, int) {
       for (float& x : row.subspan(1)) x = random_bits() % 2 == 0 ? x : -INFINITY;
     },
     "A masked score is -INFINITY, and its share is 0. If a maximum is still -INFINITY when it is "
     "subtracted from such a score, the sum becomes NaN. Start each maximum at -FLT_MAX."},
    {"all but one score are masked",
     [](std::span<float> row, int number) {
       std::ranges::fill(row, -INFINITY);
       row[number == 0 ? row.size() - 1 : any_of(row)] = -3;
     },
     "Some threads see only masked scores here. If their maximum is -INFINITY, they compute "
     "-INFINITY minus -INFINITY, which is NaN."},
    {"every other row is all masked",
     [](std::span<float> row, int number) {
       if (number % 2 == 0) std::ranges::fill(row, -INFINITY);
     },
     "A row that is all masked must give zeros. Its sum is 0, and 0 / 0 is NaN."},
    {"scores of FLT_MAX and -FLT_MAX",
     [](std::span<float> row, int number) {
       std::ranges::fill(row, -FLT_MAX);
       if (number % 2 == 1) row[any_of(row)] = FLT_MAX;
     },
     "-FLT_MAX is a score like any other, so a row of them has equal shares. No larger number can "
     "be the start of a maximum, or stand in for a missing column."},
};

class Problem {
 public:
  Problem(Softmax function, Shape shape, const Scores& scores = ordinary)
      : function_(function),
        shape_(shape),
        values_(draw(shape, scores)),
        in_(values_, shape.margins),
        out_(poisoned<float>(shape.elements()), shape.margins) {}

  void solve(cudaStream_t stream = nullptr) const {
    function_(in_.data(), out_.data(), shape_.rows, shape_.cols, stream);
  }

  void require_right() const {
    std::vector<double> expected(values_.size());
    for (std::size_t start = 0; start < values_.size(); start += shape_.cols) {
      const auto row = std::span(values_).subspan(start, shape_.cols);
      const double largest = std::ranges::max(row);
      if (std::isinf(largest)) continue;
      const auto shares = std::span(expected).subspan(start, shape_.cols);
      double sum = 0;
      for (std::size_t i = 0; i < row.size(); ++i) sum += shares[i] = std::exp(row[i] - largest);
      for (double& share : shares) share /= sum;
    }
    REQUIRE_THAT(out_.read(),
                 CloseTo(as_floats(expected), tolerance).named("out").with_columns(shape_.cols));
    REQUIRE_OR_SAY(in_.read() == values_, "`in` was changed. Write only to `out`.");
  }

 private:
  static std::vector<float> draw(Shape shape, const Scores& scores) {
    std::vector<float> values = random_floats(shape.elements(), -4, 4);
    for (int row = 0; row < shape.rows; ++row) {
      scores.change(std::span(values).subspan(std::size_t{1} * row * shape.cols, shape.cols), row);
    }
    return values;
  }

  Softmax function_;
  Shape shape_;
  std::vector<float> values_;
  DeviceBuffer<float> in_, out_;
};

LargeProblem large_problem(Softmax function, Shape shape) {
  LargeProblem problem;
  const auto in = problem.input<float>("in", shape.elements());
  const auto out = problem.output<float>("out", shape.elements());
  problem.solve = [=] { function(in.data(), out.data(), shape.rows, shape.cols, nullptr); };
  problem.sampling = {.blocks = 8, .steps_in_block = 100'000};
  return problem;
}

void require_shape(Softmax function, Shape shape) {
  CASE("rows = {}, cols = {}{}", shape.rows, shape.cols,
       shape.margins.before > 0 ? ", one float past a 16-byte boundary" : "");
  if (shape.elements() <= most_cols) {
    const Problem problem(function, shape);
    problem.solve();
    problem.require_right();
  } else if (!on_gpu()) {
    advise("An int holds less than 2^31. Work out where a row starts as a size_t.");
    require_right_in_sample(large_problem(function, shape));
  }
}

void require_extremes(Softmax function, Shape shape) {
  const Scores& scores = extremes[GENERATE(range(std::size_t{0}, std::size(extremes)))];
  CASE("{}, cols = {}", scores.name, shape.cols);
  advise(scores.advice);
  const Problem problem(function, shape, scores);
  problem.solve();
  problem.require_right();
}

/// Requires few and coalesced accesses to global memory, and returns all that the call cost.
Cost require_traffic(Softmax function, Shape shape, double most_loads, const std::string& advice) {
  const Problem problem(function, shape);
  Cost cost = cost_of([&] { problem.solve(); });
  problem.require_right();
  const double bytes = static_cast<double>(shape.elements()) * sizeof(float);
  require_mark(cost, {.what = "floats loaded per element",
                      .count = bytes_loaded,
                      .per = bytes,
                      .at_most = most_loads,
                      .advice = advice});
  const Mark stores{.what = "floats stored per element",
                    .count = bytes_stored,
                    .per = bytes,
                    .at_most = 1.25,
                    .advice = "Write each result once, and keep no other values in memory."};
  if (misses(cost, stores)) require_mark(cost, stores);
  require_coalesced(cost, 1.25, "Let neighbouring lanes take neighbouring columns.");
  return cost;
}

}  // namespace

TEST_CASE_METHOD(Check, "softmax_warp is right at every shape", "[warp][step:1][gpu]") {
  require_shape(softmax_warp, GENERATE(Shape{4, 32}, Shape{0, 5}, Shape{1, 1}, Shape{3, 31},
                                       Shape{5, 33}, Shape{131, 100}, Shape{2, 5003}, unaligned,
                                       Shape{most_rows, 256}, Shape{1024, most_cols}));
}

TEST_CASE_METHOD(Check, "and for huge and masked scores", "[warp-extremes][step:1][gpu]") {
  require_extremes(softmax_warp, GENERATE(square, Shape{6, 5}));
}

TEST_CASE_METHOD(Check, "the lanes of a warp share a row", "[lanes][step:1]") {
  require_traffic(softmax_warp, {64, 1024}, 3.25,
                  "Let each lane go through its own columns only, and let the warp combine what "
                  "its lanes found.");
  require_spread(large_problem(softmax_warp, {65536, 1024}), over_whole_gpu);
}

TEST_CASE_METHOD(Check, "softmax_short is right at every shape", "[short][step:2][gpu]") {
  require_shape(softmax_short,
                GENERATE(Shape{4, 1024}, Shape{0, 5}, Shape{1, 1}, Shape{3, 31}, Shape{5, 33},
                         Shape{2, 65}, Shape{131, 100}, Shape{2, 128}, Shape{3, 129}, Shape{2, 256},
                         Shape{3, 257}, Shape{2, 512}, Shape{3, 513}, Shape{3, 769}, Shape{9, 1023},
                         Shape{2, 1025}, Shape{2, 1537}, Shape{5, 2047}, Shape{2, 2048}, unaligned,
                         Shape{most_rows, 256}, Shape{1 << 21, 2048}));
}

TEST_CASE_METHOD(Check, "and for huge and masked scores in short rows",
                 "[short-extremes][step:2][gpu]") {
  require_extremes(softmax_short, GENERATE(Shape{6, 2000}, square, Shape{6, 5}));
}

TEST_CASE_METHOD(Check, "a short row is read once", "[read-once][step:2]") {
  require_traffic(softmax_short, {32, 2048}, 1.25,
                  "Keep the row in an array of registers. Local memory counts as loads too, so "
                  "unroll each loop that indexes the array.");
  require_spread(large_problem(softmax_short, {65536, 2048}), over_whole_gpu);
}

TEST_CASE_METHOD(Check, "a narrow row costs few instructions", "[narrow][step:2]") {
  constexpr Shape shape{64, 128};
  const Cost cost = require_traffic(softmax_short, shape, 1.25, "Read a narrow row once too.");
  require_mark(cost,
               {.what = "warp instructions per row of 128",
                .count = [](const Counters& c) { return c.instructions; },
                .per = shape.rows,
                .at_most = 400,
                .advice = "A kernel with room for 2048 columns does the arithmetic for all of "
                          "them. Launch one whose array is no longer than the row needs."});
}

TEST_CASE_METHOD(Check, "softmax_long is right at every shape", "[long][step:3][gpu]") {
  require_shape(softmax_long, GENERATE(Shape{2, 4096}, Shape{0, 5}, Shape{1, 1}, Shape{3, 33},
                                       Shape{37, 513}, Shape{3, 1025}, Shape{3, 4095},
                                       Shape{3, 4097}, Shape{2, 8193}, Shape{2, 50'257}, unaligned,
                                       Shape{most_rows, 256}, Shape{1024, most_cols}));
}

TEST_CASE_METHOD(Check, "and for huge and masked scores in long rows",
                 "[long-extremes][step:3][gpu]") {
  require_extremes(softmax_long, GENERATE(Shape{4, 9001}, square));
}

TEST_CASE_METHOD(Check, "a block reads a long row twice", "[online][step:3]") {
  require_traffic(softmax_long, {4, 65536}, 2.25,
                  "Find the maximum and the sum in one pass, by merging summaries.");
  require_spread(large_problem(softmax_long, {256, 65536}), over_whole_gpu);
}

TEST_CASE_METHOD(Check, "softmax_split is right at every shape", "[split][step:4][gpu][slow]") {
  require_shape(softmax_split,
                GENERATE(Shape{2, 32768}, Shape{0, 5}, Shape{1, 1}, Shape{256, 40}, Shape{3, 8191},
                         Shape{3, 8193}, Shape{2, 16'385}, Shape{3, 100'003}, unaligned,
                         Shape{1, most_cols}, Shape{256, most_cols}));
}

TEST_CASE_METHOD(Check, "and for huge and masked scores in split rows",
                 "[split-extremes][step:4][gpu]") {
  require_extremes(softmax_split, {3, 70'001});
}

TEST_CASE_METHOD(Check, "one row keeps the whole GPU busy", "[pieces][step:4]") {
  require_traffic(softmax_split, {1, 1 << 19}, 2.25,
                  "Let each block read only its own piece, once in each kernel, and the summaries "
                  "of its row.");
  require_spread(large_problem(softmax_split, {1, most_cols}), over_whole_gpu);
}

TEST_CASE_METHOD(Check, "all work goes into the caller's stream", "[stream]") {
  const auto [name, function] = GENERATE(table<const char*, Softmax>({
      {"softmax_warp", softmax_warp},
      {"softmax_short", softmax_short},
      {"softmax_long", softmax_long},
      {"softmax_split", softmax_split},
  }));
  CASE("{}", name);
  const Shape shape{1, function == softmax_short ? 1000 : 70'001};
  const Problem problem(function, shape);
  require_in_stream([&](cudaStream_t stream) { problem.solve(stream); });
  problem.require_right();
  require_independent_calls(problem, Problem(function, shape));
}

TEST_CASE_METHOD(Check, "embeds sm_86 and compute_86 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_86", "compute_86"}));
}
