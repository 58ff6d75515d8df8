#include <algorithm>
#include <cstdint>

#include "grading/cost.hpp"
#include "grading/grading.hpp"
#include "grading/spread.hpp"

void histogram(const std::uint8_t* data, int n, unsigned* bins);

using namespace course::grading;

namespace {

constexpr std::size_t bin_count = 256;
constexpr int measured_size = 1 << 22;
constexpr int whole_size = 19'000'013;

using Data = std::vector<std::uint8_t>;

Data even_data(int n) { return random_integers<std::uint8_t>(n, 0, 255); }

/// Nine bytes in ten have one value, as in a photograph of the night sky.
Data skewed_data(int n) {
  Data data = even_data(n);
  const auto common = static_cast<std::uint8_t>(random_bits());
  for (std::uint8_t& byte : data) byte = random_bits() % 10 == 0 ? byte : common;
  return data;
}

class Problem {
 public:
  explicit Problem(const Data& data) : data_(data), bins_(poisoned<unsigned>(bin_count)) {
    for (const std::uint8_t byte : data) ++expected_[byte];
  }
  void solve() const { histogram(data_.data(), static_cast<int>(data_.size()), bins_.data()); }
  void require_right() const { REQUIRE_THAT(bins_.read(), EqualTo(expected_).named("bins")); }

 private:
  std::vector<unsigned> expected_ = std::vector<unsigned>(bin_count);
  DeviceBuffer<std::uint8_t> data_;
  DeviceBuffer<unsigned> bins_;
};

void check_counts(const Data& data) {
  const Problem problem(data);
  problem.solve();
  problem.require_right();
}

Cost cost_of_counting(const Data& data) {
  const Problem problem(data);
  Cost cost = cost_of([&] { problem.solve(); });
  problem.require_right();
  return cost;
}

/// Its bytes are all zero until they are given values.
struct LargeCount {
  explicit LargeCount(int n) : data(problem.input<std::uint8_t>("data", n)) {
    problem.solve = [this, n] { histogram(data.data(), n, bins.data()); };
    problem.sampling.blocks = 16;
  }
  LargeCount(const LargeCount&) = delete;

  LargeProblem problem;
  LargeArray<std::uint8_t> data;
  LargeArray<unsigned> bins{"bins", bin_count};
};

/// A narrow counter overflows only when a block has very many equal bytes to count.
void check_counts_in_sample(int n) {
  const LargeCount count(n);
  const Observation run = require_right_in_sample(count.problem);
  const std::vector<Call> launches = kernels_run(run);
  const Launch& launch = *launches.back().launch;
  const auto merges_its_own = [&](const course::sim::SampledBlock& block) {
    return block.buffers.contains(reinterpret_cast<std::uintptr_t>(count.bins.allocation()));
  };
  if (!all_sampled_blocks_finished(launch) ||
      !std::ranges::all_of(launch.profile.sample.blocks, merges_its_own)) {
    return;
  }
  // A thread may fetch a little more than it counts.
  const double read = count.data.count_touched({.calls = {launches.back()}}, Access::read);
  REQUIRE_OR_SAY(
      count.bins[0] >= 0.75 * read,
      "A sample of the blocks read {:.0f} bytes that were all 0, and added {:.0f} to "
      "bins[0].\nIs a counter too narrow for so many? Keep every count in a whole `unsigned`.",
      read, count.bins[0]);
}

/// A sample cannot tell whether every byte is counted, so one large size runs whole.
void check_counts_whole(int n) {
  if (!is_quick_to_run_whole(cost_of_counting(Data(measured_size)), 1.0 * n / measured_size))
    return;
  const LargeArray<std::uint8_t> data("data", n);
  std::vector<unsigned> expected(bin_count);
  expected[0] = n;
  for (int i = 0; i < n; i += 4093) {
    const int value = 1 + i % 255;
    data.store(data.on_host(i), static_cast<float>(value));
    --expected[0];
    ++expected[value];
  }
  const DeviceBuffer bins(poisoned<unsigned>(bin_count));
  histogram(data.data(), n, bins.data());
  REQUIRE_THAT(bins.read(), EqualTo(expected).named("bins"));
}

/// Stores count too: writing every block's bins out for a second kernel is a merge as well.
void require_few_updates(const Cost& cost, double bytes, double at_most,
                         const std::string& advice) {
  require_mark(cost, {.what = "global atomics and stores per 1024 bytes",
                      .count =
                          [](const Counters& c) {
                            return c.global_atomics.threads + c.global_stores.threads;
                          },
                      .per = bytes / 1024,
                      .at_most = at_most,
                      .advice = advice});
}

}  // namespace

TEST_CASE_METHOD(Check, "counts are right at every size", "[sizes][gpu]") {
  const int n = GENERATE(4096, 0, 1, 15, 16, 17, 511, 513, 4099, 65536, 131071, 131073, 200003,
                         whole_size, from_range(large_sizes));
  CASE("n = {}", n);
  if (n == whole_size) {
    if (!on_gpu()) check_counts_whole(n);
  } else if (n < large_sizes.front()) {
    check_counts(even_data(n));
  } else if (!on_gpu()) {
    check_counts_in_sample(n);
  }
}

TEST_CASE_METHOD(Check, "counts are right when every byte is the same", "[one-value][gpu]") {
  const int value = GENERATE(0, 255);
  CASE("every byte is {}", value);
  check_counts(Data(140'001, static_cast<std::uint8_t>(value)));
}

TEST_CASE_METHOD(Check, "skewed data needs few global atomics", "[skewed]") {
  require_few_updates(
      cost_of_counting(skewed_data(measured_size)), measured_size, 64,
      "Atomics on one address take turns, and here nine bytes in ten go to the "
      "same bin. Let each block count into bins of its own in shared memory, and "
      "add each of those to `bins` once, at the end. If you do that already, those last "
      "additions are what is left: launch fewer blocks, and let each count more bytes.");
}

TEST_CASE_METHOD(Check, "evenly spread data needs few global atomics", "[even]") {
  const std::string advice =
      "Adding a block's own bins to `bins` costs up to 256 global atomics, however few bytes the "
      "block has counted. Give each block more bytes: launch fewer blocks, and let each thread "
      "loop.";
  require_few_updates(cost_of_counting(even_data(measured_size)), measured_size, 64, advice);

  CASE("n = {}", thousand_million);
  const LargeCount count(thousand_million);
  const auto sample = [&] { return sample_of(count.problem.solve, count.problem.sampling); };
  const Observation on_zeros = sample();
  require_spread(on_zeros, thousand_million, over_whole_gpu);
  const Call counting = launch_that_reads_most(on_zeros, count.data);
  count.data.for_each_touched(*counting.launch, Access::read, [&](std::size_t index) {
    *count.data.on_host(index) = static_cast<std::byte>(random_bits());
  });
  const Cost cost = cost_of(Observation{.calls = {launch_that_reads_most(sample(), count.data)}});
  require_few_updates(cost, count.data.count_touched(cost.run, Access::read), 20, advice);
}

TEST_CASE_METHOD(Check, "loads are wide and coalesced", "[loads]") {
  const Cost cost = cost_of_counting(even_data(measured_size));
  require_mark(cost, {.what = "load requests per 1024 bytes",
                      .count = [](const Counters& c) { return c.global_loads.requests; },
                      .per = measured_size / 1024.0,
                      .at_most = 12,
                      .advice = "A request is one load by one warp, and brings only 32 bytes if "
                                "each thread loads a single byte. Let each thread load a uint4, "
                                "which is 16 bytes, and take it apart with shifts."});
  require_coalesced(cost, 1.25, "Let neighbouring threads load neighbouring words.");
}

TEST_CASE_METHOD(Check, "embeds sm_86 and compute_75 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_86", "compute_75"}));
}
