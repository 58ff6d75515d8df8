#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "grading/cost.hpp"
#include "grading/grading.hpp"
#include "grading/spread.hpp"
#include "grading/wide_loads.hpp"

void sum(const float* in, int n, float* total);

using namespace course::grading;

namespace {

constexpr int measured_size = 1 << 20;
constexpr double per_1024 = measured_size / 1024.0;
constexpr double most_atomics = 8;
constexpr int largest_value = 7;
constexpr std::array whole_sizes{6'000'011, 40'000'003};
static_assert(measured_size * largest_value <= 1 << 24);

class Problem {
 public:
  explicit Problem(std::vector<float> values)
      : values_(std::move(values)), in_(values_), total_(poisoned<float>(1)) {}

  /// Whole numbers add up exactly in any order while the total is below 2^24, so one lost element
  /// shows.
  explicit Problem(int n) : Problem(random_integers<float>(n, 1, largest_value)) {}

  void solve() const { sum(in_.data(), static_cast<int>(values_.size()), total_.data()); }

  void require_right(Tolerance tolerance = {0, 0}) const {
    const std::vector<double> expected{std::accumulate(values_.begin(), values_.end(), 0.0)};
    REQUIRE_THAT(total_.read(), CloseTo(expected, tolerance).named("total"));
    REQUIRE_THAT(in_.read(), EqualTo(values_).named("in"));
  }

 private:
  std::vector<float> values_;
  DeviceBuffer<float> in_, total_;
};

LargeProblem large_problem(int n) {
  LargeProblem problem;
  const auto in = problem.input<float>("in", n);
  const LargeArray<float> total("total", 1);
  problem.solve = [=] { sum(in.data(), n, total.data()); };
  return problem;
}

Cost cost_of_sum() {
  const Problem problem(measured_size);
  Cost cost = cost_of([&] { problem.solve(); });
  problem.require_right();
  return cost;
}

/// A sample cannot tell whether the blocks' sums all reach the total, so these sizes run whole. The
/// array is mostly zeros, which keeps the total exact.
void require_right_whole(int n) {
  static const Cost measured = cost_of_sum();
  if (!is_quick_to_run_whole(measured, 1.0 * n / measured_size)) return;
  const LargeArray<float> in("in", n);
  double expected = 0;
  for (int i = n - 1; i >= 0; i -= i > n - 64 ? 1 : 509) {
    in.store(in.on_host(i), 1);
    ++expected;
  }
  const DeviceBuffer total(poisoned<float>(1));
  sum(in.data(), n, total.data());
  REQUIRE_THAT(total.read(), CloseTo(std::vector{expected}, {0, 0}).named("total"));
}

double atomics(const Counters& c) {
  return static_cast<double>(c.global_atomics.threads + c.shared_atomics.threads);
}

double idle_lanes(const Counters& c) {
  return static_cast<double>(32 * c.instructions - c.thread_instructions);
}

/// The starter has no idle lane or barrier to count, and has not earned those steps.
Cost cost_after_step_1() {
  Cost cost = cost_of_sum();
  REQUIRE_OR_SAY(atomics(cost.total) <= most_atomics * per_1024,
                 "Step 1 comes first: this check needs at most {} atomics per 1024 elements.",
                 most_atomics);
  return cost;
}

}  // namespace

TEST_CASE_METHOD(Check, "the total is right at every size", "[sizes][gpu]") {
  const int n = GENERATE(1024, 0, 1, 2, 3, 31, 33, 511, 513, 1021, 32'767, 32'770, 100'003,
                         from_range(whole_sizes), from_range(large_sizes));
  CASE("n = {}", n);
  if (std::ranges::count(whole_sizes, n) > 0) {
    if (!on_gpu()) require_right_whole(n);
  } else if (n < large_sizes.front()) {
    const Problem problem(n);
    problem.solve();
    problem.require_right();
  } else if (!on_gpu()) {
    require_right_in_sample(large_problem(n));
  }
}

TEST_CASE_METHOD(Check, "and for fractions of either sign", "[fractions][gpu]") {
  // The bound on rounding grows with the square of n. So the long array holds multiples of 1/256,
  // which add up exactly, and only the short one has floats with all their digits.
  const int n = GENERATE(20'011, 101);
  CASE("n = {}", n);
  const bool exact = n > 101;
  std::vector<float> values = random_floats(n, -1, 2);
  double magnitudes = 0;
  for (float& value : values) {
    if (exact) value = std::floor(256 * value) / 256;
    magnitudes += std::abs(value);
  }
  const Problem problem(values);
  problem.solve();
  problem.require_right({.relative = 0, .absolute = exact ? 0 : n * unit_roundoff * magnitudes});
}

TEST_CASE_METHOD(Check, "one atomic serves a whole block", "[atomics][step:1]") {
  require_mark(cost_of_sum(),
               {.what = "atomics per 1024 elements",
                .count = atomics,
                .per = per_1024,
                .at_most = most_atomics,
                .advice = "Atomics on one address take turns, in shared memory too. Add up the "
                          "block's values first, and let one thread add the result."});
}

// Two targets for one point: a tree with barriers meets the first, and is no faster for it.
TEST_CASE_METHOD(Check, "warps add with few idle lanes and few barriers", "[shuffles][step:2]") {
  const Cost cost = cost_after_step_1();
  require_mark(cost, {.what = "idle lanes per element",
                      .count = idle_lanes,
                      .per = measured_size,
                      .at_most = 10,
                      .advice = "Only some lanes of a warp run this line, and an instruction for "
                                "one lane takes as long as one for all 32. Let whole warps add in "
                                "a tree, by shuffles."});
  require_mark(
      cost,
      {.what = "waits at a barrier per 1024 elements",
       .count = [](const Counters& c) { return c.barriers; },
       .per = per_1024,
       .at_most = 64,
       .advice =
           "Each warp of a block counts one wait at each __syncthreads(). Add within a warp by "
           "__shfl_down_sync, and use one barrier to bring the warps' sums "
           "together."});
}

TEST_CASE_METHOD(Check, "threads add alone before they cooperate", "[work][step:3]") {
  const Cost cost = cost_after_step_1();
  require_coalesced(cost, 1.25, "Let neighbouring threads load neighbouring elements.");

  CASE("n = {}", thousand_million);
  const LargeProblem large = large_problem(thousand_million);
  const Cost sampled = cost_of(sample_of(large.solve));
  require_spread(sampled.run, large.data_bytes(), over_whole_gpu);
  // A later launch, which adds up partial sums, would count for too much beside a sample of the
  // first.
  const Cost first =
      cost_of(Observation{.calls = {launch_that_reads_most(sampled.run, *large.inputs.front())}});
  const double sampled_1024s = large.inputs.front()->count_touched(first.run, Access::read) / 1024;
  require_mark(first,
               {.what = "shuffles and barriers per 1024 elements",
                .count = [](const Counters& c) { return c.shuffles + c.barriers; },
                .per = sampled_1024s,
                .at_most = 32,
                .advice = "A block runs as many shuffles and barriers for a few elements as for "
                          "many. Launch fewer blocks, and let each thread first add up many "
                          "elements in a grid-stride loop."});
  require_mark(
      first,
      {.what = "global atomics per 1024 elements",
       .count = [](const Counters& c) { return c.global_atomics.threads; },
       .per = sampled_1024s,
       .at_most = 0.75,
       .advice = "Atomics on the total take turns, and now that the loads are quick, "
                 "that wait holds the kernel up. Let each atomic add the sum of more elements."});
}

TEST_CASE_METHOD(Check, "each thread loads 16 bytes at a time", "[wide][step:4]") {
  require_wide_loads(
      cost_after_step_1(), measured_size,
      "Each load fetches 4 bytes, and the thread waits for it. A float4 load fetches 16 "
      "bytes for the same wait, as in lesson 09.");
}

TEST_CASE_METHOD(Check, "embeds sm_86 and compute_75 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_86", "compute_75"}));
}
