#include <cmath>

#include "grading/cost.hpp"
#include "grading/grading.hpp"
#include "grading/sass_lines.hpp"
#include "grading/spread.hpp"
#include "kernels.hpp"

using namespace course::grading;

namespace {

constexpr int measured_size = 1 << 16;
constexpr int longest_track = 1 << 27;
constexpr int most_rows = 1 << 20;

/// `mix` and `curve` both make one output for each sample, with the help of eight factors.
struct SampleJob {
  void (*solve)(const float* in, const float* factors, float* out, int n);
  const char* input_name;
  std::size_t inputs_per_sample;
  double (*term)(const std::function<double(std::size_t)>& in, int k, std::size_t i, std::size_t n);

  [[nodiscard]] double output(const std::function<double(std::size_t)>& in, const auto& factors,
                              std::size_t i, int n) const {
    double sum = 0;
    for (int k = 0; k < track_count; ++k) sum += factors[k] * term(in, k, i, n);
    return sum;
  }
};

static_assert(track_count == coefficient_count);

constexpr SampleJob mix_job{
    mix, "tracks", track_count,
    [](const auto& in, int k, std::size_t i, std::size_t n) { return in(k * n + i); }};
constexpr SampleJob curve_job{
    curve, "in", 1,
    [](const auto& in, int k, std::size_t i, std::size_t) { return std::pow(in(i), k); }};

class Samples {
 public:
  Samples(const SampleJob& job, int n)
      : job_(job),
        values_(random_floats(job.inputs_per_sample * n)),
        factor_values_(random_floats(track_count)),
        in_(values_),
        factors_(factor_values_),
        out_(poisoned<float>(n)) {}

  void solve() const { job_.solve(in_.data(), factors_.data(), out_.data(), size()); }

  /// None of the 8 terms is above 1, and none goes through more than 32 roundings.
  void require_right() const {
    std::vector<double> expected;
    for (int i = 0; i < size(); ++i) {
      expected.push_back(
          job_.output([&](std::size_t at) { return values_[at]; }, factor_values_, i, size()));
    }
    const Tolerance rounding{.relative = 0, .absolute = 8 * 32 * unit_roundoff};
    REQUIRE_THAT(out_.read(), CloseTo(expected, rounding).named("out"));
    REQUIRE_THAT(in_.read(), EqualTo(values_).named(job_.input_name));
  }

 private:
  [[nodiscard]] int size() const { return static_cast<int>(out_.size()); }

  const SampleJob& job_;
  std::vector<float> values_, factor_values_;
  DeviceBuffer<float> in_, factors_, out_;
};

void require_right_and_spread(const SampleJob& job, int n) {
  LargeProblem problem;
  const auto in = problem.input<float>(job.input_name, job.inputs_per_sample * n);
  const auto factors = problem.input<float>("factors", track_count);
  const auto out = problem.output<float>("out", n);
  problem.solve = [&] { job.solve(in.data(), factors.data(), out.data(), n); };
  problem.expected = [&](std::size_t i) {
    return job.output([&](std::size_t at) { return in[at]; }, factors, i, n);
  };
  require_spread(require_right_in_sample(problem), problem.data_bytes(), over_whole_gpu);
}

void require_right_at(const SampleJob& job, int n) {
  if (n <= measured_size) {
    const Samples samples(job, n);
    samples.solve();
    samples.require_right();
  } else if (!on_gpu()) {
    require_right_and_spread(job, n);
  }
}

Cost cost_of_job(const SampleJob& job) {
  const Samples samples(job, measured_size);
  Cost cost = cost_of([&] { samples.solve(); });
  samples.require_right();
  return cost;
}

/// Multiples of 1/16 add up exactly in any order, so one lost element shows.
class Matrix {
 public:
  Matrix(int rows, int columns)
      : rows_(rows),
        columns_(columns),
        values_(sixteenths(std::size_t(rows) * columns)),
        matrix_(values_),
        sums_(poisoned<float>(columns)) {}

  void solve() const { column_sums(matrix_.data(), sums_.data(), rows_, columns_); }

  void require_right() const {
    std::vector<double> expected(columns_);
    for (std::size_t i = 0; i < values_.size(); ++i) expected[i % columns_] += values_[i];
    REQUIRE_THAT(sums_.read(), EqualTo(expected).named("sums"));
    REQUIRE_THAT(matrix_.read(), EqualTo(values_).named("matrix"));
  }

 private:
  static std::vector<float> sixteenths(std::size_t count) {
    std::vector<float> values = random_integers<float>(count, -7, 8);
    for (float& value : values) value = (2 * value - 1) / 16;
    return values;
  }

  int rows_, columns_;
  std::vector<float> values_;
  DeviceBuffer<float> matrix_, sums_;
};

LargeProblem tallest_matrix(int columns) {
  LargeProblem problem;
  const auto matrix = problem.input<float>("matrix", std::size_t{most_rows} * columns);
  const LargeArray<float> sums("sums", columns);
  problem.solve = [=] { column_sums(matrix.data(), sums.data(), most_rows, columns); };
  return problem;
}

}  // namespace

TEST_CASE_METHOD(Check, "mix is right at every size", "[mix][step:2][gpu]") {
  const int n = GENERATE(1024, 1, 255, 257, 4099, longest_track - 1, longest_track);
  CASE("n = {}", n);
  require_right_at(mix_job, n);
}

TEST_CASE_METHOD(Check, "mix moves little more than it must", "[traffic][step:2]") {
  const Cost cost = cost_of_job(mix_job);
  require_mark(cost, {.what = "bytes stored for each sample",
                      .count =
                          [](const Counters& c) {
                            return 32 * (c.global_stores.sectors + c.global_atomics.sectors);
                          },
                      .per = measured_size,
                      .at_most = 5,
                      .advice = "On paper, each element of `out` is written once. How often is it "
                                "here, over all the launches?"});
  require_mark(cost, {.what = "bytes loaded for each sample",
                      .count = [](const Counters& c) { return 32 * c.global_loads.sectors; },
                      .per = measured_size,
                      .at_most = 42,
                      .draw = Draw::sectors,
                      .advice = "Read each track once, with neighbouring lanes on neighbouring "
                                "samples, and do not read `out`."});
}

TEST_CASE_METHOD(Check, "curve is right at every size", "[curve][step:3][gpu]") {
  const int n = GENERATE(1024, 1, 255, 257, 1023, 4099, (1 << 26) - 1, thousand_million);
  CASE("n = {}", n);
  require_right_at(curve_job, n);
}

TEST_CASE_METHOD(Check, "curve does little arithmetic, all in float", "[arithmetic][step:3]") {
  const Cost cost = cost_of_job(curve_job);
  for (const Call& call : cost.run.launches()) {
    for (const auto& instruction : listing_of(call.launch->symbol, "sm_86").instructions) {
      if (!instruction.is("DFMA") && !instruction.is("DMUL") && !instruction.is("DADD")) continue;
      fail(at_instruction(instruction, "is arithmetic in double; the target is none.") +
           "\nAn RTX 3090 does that at a 64th of its rate for float.");
    }
  }
  require_mark(cost, {.what = "instructions for each sample",
                      .count = [](const Counters& c) { return 32 * c.instructions; },
                      .per = measured_size,
                      .at_most = 64,
                      .advice = "On paper, a sample takes 7 multiply-adds. Each power of x is only "
                                "one product away from the last."});
  // A ratio of sectors to bytes would be diluted by the coefficients, which all lanes share.
  require_mark(cost, {.what = "excessive sectors for each 32 samples",
                      .count =
                          [](const Counters& c) {
                            return c.global_loads.sectors - c.global_loads.ideal_sectors +
                                   c.global_stores.sectors - c.global_stores.ideal_sectors;
                          },
                      .per = measured_size / 32.0,
                      .at_most = 2,
                      .draw = Draw::sectors,
                      .advice = "Let neighbouring lanes take neighbouring samples."});
}

TEST_CASE_METHOD(Check, "column_sums is right for every shape", "[sums][step:4][gpu][slow]") {
  const auto [rows, columns] = GENERATE(table<int, int>({{256, 256},
                                                         {1, 1},
                                                         {63, 33},
                                                         {65, 257},
                                                         {1001, 1024},
                                                         {most_rows - 1, 3},
                                                         {most_rows, 1024}}));
  CASE("{} rows, {} columns", rows, columns);
  if (rows < most_rows) {
    const Matrix matrix(rows, columns);
    matrix.solve();
    matrix.require_right();
  } else if (!on_gpu()) {
    require_right_in_sample(tallest_matrix(columns));
  }
}

TEST_CASE_METHOD(Check, "column_sums keeps the whole GPU busy", "[parallel][step:4]") {
  const Matrix matrix(4096, 256);
  const Cost cost = cost_of([&] { matrix.solve(); });
  matrix.require_right();
  require_coalesced(cost, 1.25, "Let neighbouring lanes take neighbouring columns.");

  const LargeProblem tall = tallest_matrix(256);
  const Observation sample = sample_of(tall.solve);
  require_spread(sample, tall.data_bytes(), over_whole_gpu);
  const Cost first =
      cost_of(Observation{.calls = {launch_that_reads_most(sample, *tall.inputs[0])}});
  require_mark(first, {.what = "global atomics and stores per 1024 elements",
                       .count =
                           [](const Counters& c) {
                             return c.global_atomics.threads + c.global_stores.threads;
                           },
                       .per = tall.inputs[0]->count_touched(first.run, Access::read) / 1024,
                       .at_most = 32,
                       .advice = "That trades one limiter for another. Let each thread add up many "
                                 "rows before it passes its sum on."});
}
