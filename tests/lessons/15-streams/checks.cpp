#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <set>

#include "calls.hpp"
#include "grading/grading.hpp"
#include "grading/spread.hpp"
#include "streams.hpp"

using namespace course::grading;
using course::cudart::Work;

namespace {

using Calls = std::vector<Call>;

auto pinned(const std::vector<float>& values) {
  void* memory = nullptr;
  REQUIRE(cudaMallocHost(&memory, std::max<std::size_t>(values.size(), 1) * sizeof(float)) ==
          cudaSuccess);
  std::ranges::copy(values, static_cast<float*>(memory));
  return std::shared_ptr<float>(static_cast<float*>(memory), cudaFreeHost);
}

bool is_kernel(const Call& call) { return call.work == Work::kernel && !call.captured; }
bool is_copy(const Call& call) { return call.work == Work::copy && !call.captured; }
bool is_work(const Call& call) { return is_kernel(call) || is_copy(call); }

// The host has waited for a call that blocked it, and for all that such a call came after.
void require_all_waited_for(const Calls& calls) {
  std::vector<char> ended(calls.size());
  for (std::size_t i = calls.size(); i-- > 0;) {
    if (ended[i] || calls[i].blocked_host) {
      for (const std::size_t before : calls[i].after) ended[before] = true;
    } else if (is_work(calls[i])) {
      fail(at_call(calls[i], "the function returned without waiting for this work") +
           "\nThe caller may use the result at once, so wait for every stream that has work.");
    }
  }
}

// The calls that the code makes. It must launch a kernel, and wait for all its work.
Calls calls_of(bool has_work, const std::function<void()>& code) {
  if (on_gpu()) {
    code();
    return {};
  }
  simulator().set_max_touches(0);
  Calls calls = observe(code, {.counters = true}).calls;
  REQUIRE_OR_SAY(!has_work || std::ranges::any_of(calls, is_kernel), "No kernel was launched.");
  require_all_waited_for(calls);
  require_no_findings();
  return calls;
}

Calls require_evaluate(int n, int terms) {
  const auto values = random_floats(n);
  const auto factors = random_floats(terms);
  std::vector<double> expected(n);
  double magnitudes = 0;
  for (const float factor : factors) {
    magnitudes += std::abs(factor);
    for (int i = 0; i < n; ++i) expected[i] = expected[i] * values[i] + factor;
  }
  const auto x = pinned(values);
  const auto y = pinned(poisoned<float>(n));
  const auto coefficients = pinned(factors);
  const DeviceBuffer device_values(poisoned<float>(n));
  const DeviceBuffer device_coefficients(poisoned<float>(terms));
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  Calls calls = calls_of(n > 0, [&] {
    evaluate(x.get(), y.get(), n, coefficients.get(), terms, device_values.data(),
             device_coefficients.data());
  });
  // Each term takes two roundings, and no power of x is above 1.
  const Tolerance tolerance{.relative = 0, .absolute = 2 * terms * unit_roundoff * magnitudes};
  REQUIRE_THAT(std::span(y.get(), n), CloseTo(expected, tolerance).named("y"));
  std::size_t uploaded = 0;
  for (const Call& call : calls) {
    if (!is_copy(call) || call.source != coefficients.get()) continue;
    uploaded += call.bytes;
    REQUIRE_OR_SAY(uploaded <= terms * sizeof(float),
                   "{}\nCopy them once, and let the streams wait for that copy.",
                   at_call(call, "the coefficients are copied again"));
  }
  return calls;
}

Calls require_diffuse(int n, int rounds) {
  const std::vector<float> start = random_floats(n);
  const DeviceBuffer rod(start), scratch(poisoned<float>(n));
  std::vector<double> expected(start.begin(), start.end());
  // A step makes two roundings, and since it takes averages it makes no earlier error larger.
  Tolerance tolerance{.relative = 0, .absolute = 0};
  for (int step = 0; step < 2 * rounds; ++step) {
    const std::vector<double> before = expected;
    double largest = 0;
    for (int i = 0; i < n; ++i) {
      expected[i] =
          0.5 * before[i] + 0.25 * (before[std::max(i - 1, 0)] + before[std::min(i + 1, n - 1)]);
      largest = std::max(largest, std::abs(before[i]));
    }
    tolerance.absolute += 2 * unit_roundoff * largest;
  }
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  Calls calls =
      calls_of(n > 0 && rounds > 0, [&] { diffuse(rod.data(), scratch.data(), n, rounds); });
  REQUIRE_THAT(rod.read(), CloseTo(expected, tolerance).named("rod"));
  return calls;
}

constexpr int largest_size = 250'000'000;

// Pinned memory that is never touched costs nothing, and a sample leaves large copies out.
void require_evaluate_in_sample(int n) {
  const double bytes = 1.0 * n * sizeof(float);
  float* x = nullptr;
  float* y = nullptr;
  if (cudaMallocHost(reinterpret_cast<void**>(&x), n * sizeof(float)) != cudaSuccess ||
      cudaMallocHost(reinterpret_cast<void**>(&y), n * sizeof(float)) != cudaSuccess) {
    SKIP("This machine allows too little address space.");
  }
  const auto coefficients = pinned({1, 2});
  const LargeArray<float> values("device_values", n);
  const LargeArray<float> device_coefficients("device_coefficients", 2);
  const Observation run = sample_of(
      [&] { evaluate(x, y, n, coefficients.get(), 2, values.data(), device_coefficients.data()); },
      {.blocks = 5});
  require_all_waited_for(run.calls);
  double copied_back = 0;
  for (const Call& call : run.calls) {
    if (is_copy(call) && call.direction == Direction::device_to_host) copied_back += call.bytes;
  }
  const double computed = most_bytes(run, Access::written).value_or(bytes);
  REQUIRE_OR_SAY(
      std::min(computed, copied_back) >= bytes,
      "At most {:.0f} of the {} values are computed and copied back.\nThe chunks, and the "
      "grid of each, must cover any n.",
      std::min(computed, copied_back) / sizeof(float), n);
  require_spread(run, 2 * bytes, in_parallel);
}

void require_diffuse_in_sample(int n, int rounds) {
  LargeProblem problem;
  const auto rod = problem.output<float>("rod", n);
  const LargeArray<float> scratch("scratch", n);
  problem.solve = [&] { diffuse(rod.data(), scratch.data(), n, rounds); };
  problem.sampling.blocks = 5;
  const Observation run = require_right_in_sample(problem);
  const auto reads_end_of_scratch = [&](const Call& call) {
    return scratch.was_touched(*call.launch, Access::read, n - 1);
  };
  if (std::ranges::any_of(kernels_run(run), reads_end_of_scratch)) {
    require_reached(run, scratch, Access::written);
  }
  require_spread(run, 2 * rod.bytes(), in_parallel);
}

// Copies in, kernels and copies out each have an engine, which does one thing at a time.
constexpr std::array<const char*, 3> stage_names = {"copy in", "kernel", "copy out"};

std::size_t stage_of(const Call& call) {
  return is_kernel(call) ? 1 : call.direction == Direction::device_to_host ? 2 : 0;
}

double size_of(const Call& call) {
  return static_cast<double>(call.launch ? threads_of(*call.launch) : call.bytes);
}

// The earliest that the dependencies let each piece of work run, if each stage takes 1 in all.
struct Schedule {
  std::array<double, 3> sizes{};
  std::vector<double> start, end;
  double length = 0;
  const Call* longest_stall = nullptr;  // Of those that kept the host from queueing more work

  explicit Schedule(const Calls& calls) : start(calls.size()), end(calls.size()) {
    std::size_t last_work = 0;
    for (std::size_t i = 0; i < calls.size(); ++i) {
      if (!is_work(calls[i])) continue;
      sizes[stage_of(calls[i])] += size_of(calls[i]);
      last_work = i;
    }
    std::array<double, 3> engine_free{};
    double host = 0;
    double stall = 0.01;  // Waiting for the coefficients costs less than this.
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const Call& call = calls[i];
      start[i] = host;
      for (const std::size_t before : call.after) start[i] = std::max(start[i], end[before]);
      end[i] = start[i];
      if (is_work(call) && size_of(call) > 0) {
        const std::size_t stage = stage_of(call);
        start[i] = std::max(start[i], engine_free[stage]);
        end[i] = engine_free[stage] = start[i] + size_of(call) / sizes[stage];
      }
      length = std::max(length, end[i]);
      if (!call.blocked_host) continue;
      if (i < last_work && end[i] - host > stall) {
        stall = end[i] - host;
        longest_stall = &call;
      }
      host = end[i];
    }
  }

  [[nodiscard]] std::string draw(const Calls& calls) const {
    constexpr int columns_per_stage = 18;
    std::array<std::string, 3> rows;
    rows.fill(std::string(3 * columns_per_stage, '.'));
    for (std::size_t i = 0; i < calls.size(); ++i) {
      if (!is_work(calls[i])) continue;
      std::string& row = rows[stage_of(calls[i])];
      for (std::size_t column = 0; column < row.size(); ++column) {
        const double time = (column + 0.5) / columns_per_stage;
        if (start[i] <= time && time < end[i]) row[column] = '#';
      }
    }
    std::string text;
    for (std::size_t i = 0; i < 3; ++i) text += fmt::format("  {:<9}{}\n", stage_names[i], rows[i]);
    return text;
  }
};

std::string why_no_overlap(const Calls& calls, const Schedule& schedule) {
  if (const Call* call = schedule.longest_stall) {
    return at_call(*call, call->name + " makes the host wait, with work still to be queued");
  }
  std::set<const void*> streams;
  for (const Call& call : calls) {
    if (!is_work(call)) continue;
    if (call.stream == nullptr && size_of(call) > 0.01 * schedule.sizes[stage_of(call)]) {
      return at_call(call,
                     "this goes to the default stream, which takes turns with the other streams; "
                     "name a stream of your own");
    }
    streams.insert(call.stream);
  }
  if (streams.size() == 1)
    return "All the work is in one stream, and a stream runs one thing after another. Share the "
           "chunks out among several streams.";
  return "Nothing can run beside the first chunk's copy in or the last chunk's copy out, so use "
         "more chunks to make those short. Also check that no chunk waits for an event that "
         "follows another chunk's work.";
}

void require_all_destroyed(const Calls& calls) {
  struct Pair {
    const char *make, *destroy;
  };
  for (const auto [make, destroy] :
       {Pair{"cudaStreamCreate", "cudaStreamDestroy"}, Pair{"cudaEventCreate", "cudaEventDestroy"},
        Pair{"cudaStreamEndCapture", "cudaGraphDestroy"},
        Pair{"cudaGraphInstantiate", "cudaGraphExecDestroy"}}) {
    const Call* made = nullptr;
    int alive = 0;
    for (const Call& call : calls) {
      if (call.name == destroy) --alive;
      const bool makes_graph = call.name == "cudaGraphCreate" || call.name == "cudaGraphClone";
      const bool counts_graphs = std::string_view(destroy) == "cudaGraphDestroy";
      if (!call.name.starts_with(make) && !(makes_graph && counts_graphs)) continue;
      made = &call;
      ++alive;
    }
    if (made != nullptr && alive > 0) {
      fail(at_call(
          *made,
          fmt::format("every call of your function leaves {} of these behind; free each with {}",
                      alive, destroy)));
    }
  }
}

}  // namespace

TEST_CASE_METHOD(Check, "evaluate is right, and no wait is missing", "[evaluate][step:1][gpu]") {
  const auto [n, terms] = GENERATE(table<int, int>({{4096, 3},
                                                    {1, 1},
                                                    {15, 2},
                                                    {257, 7},
                                                    {100003, 4},
                                                    {0, 2},
                                                    {1, 300},
                                                    {large_sizes.front(), 2},
                                                    {largest_size, 2}}));
  CASE("n = {}, terms = {}", n, terms);
  if (n < large_sizes.front()) {
    require_evaluate(n, terms);
  } else if (!on_gpu()) {
    require_evaluate_in_sample(n);
  }
}

TEST_CASE_METHOD(Check, "copies and kernels are free to overlap", "[overlap][step:1]") {
  constexpr int n = (1 << 20) + 3;
  const Calls calls = require_evaluate(n, 2);
  const Schedule schedule(calls);
  REQUIRE_OR_SAY(std::min(schedule.sizes[0], schedule.sizes[2]) >= n * sizeof(float),
                 "Fewer than n values were copied in one of the two directions. Copy all of x to "
                 "the device, and all of y back from it.");
  const double share = 100 * schedule.length / 3;
  REQUIRE_OR_SAY(share <= 60,
                 "At best this takes {:.0f}% as long as the three stages one after another; the "
                 "target is at most 60%.\n{}{}",
                 share, schedule.draw(calls), why_no_overlap(calls, schedule));
  const auto chunks = std::ranges::count_if(calls, is_kernel);
  REQUIRE_OR_SAY(
      chunks <= 128,
      "{} values were cut into {} chunks; the target is at most 128. Each copy and launch "
      "has a fixed cost, so use fewer chunks.",
      n, chunks);
  note(fmt::format("{} chunks, at best {:.0f}% of the time with no overlap", chunks, share));
}

TEST_CASE_METHOD(Check, "diffuse is right, and no wait is missing", "[diffuse][step:2][gpu]") {
  const auto [n, rounds] = GENERATE(table<int, int>({{257, 50},
                                                     {255, 131},
                                                     {256, 1},
                                                     {1, 3},
                                                     {9, 0},
                                                     {0, 5},
                                                     {1031, 2},
                                                     {large_sizes.front(), 1},
                                                     {largest_size, 1},
                                                     {largest_size, 1200}}));
  CASE("n = {}, rounds = {}", n, rounds);
  if (n < large_sizes.front()) {
    require_diffuse(n, rounds);
  } else if (!on_gpu()) {
    require_diffuse_in_sample(n, rounds);
  }
}

TEST_CASE_METHOD(Check, "a graph launches many kernels with each call", "[graph][step:2]") {
  constexpr int rounds = 1000;
  constexpr int target = 250;
  const Calls calls = require_diffuse(64, rounds);
  std::map<std::pair<std::string, int>, std::vector<const Call*>> lines;
  int total = 0;
  for (const Call& call : calls) {
    // Launching a graph is cheap: even one of a single round beats a large one that took long to
    // build.
    const bool prepares = call.work != Work::none || call.launch ||
                          call.name.starts_with("cudaGraphAdd") ||
                          call.name.starts_with("cudaGraphInstantiate");
    if (call.graph_node || call.name == "cudaGraphLaunch") continue;
    if (!prepares && !call.blocked_host) continue;
    lines[{call.file, call.line}].push_back(&call);
    ++total;
  }
  std::string costs;
  for (const auto& [place, made] : lines) {
    if (made.size() * 10 < static_cast<std::size_t>(total)) continue;
    const Call& call = *made.front();
    const std::string what = !call.launch    ? "calls of " + call.name
                             : call.captured ? "launches captured"
                                             : "launches";
    costs += at_call(call, fmt::format("{} {}", made.size(), what)) + "\n";
  }
  REQUIRE_OR_SAY(total <= target,
                 "{} rounds take {} launches, captures and waits; the target is at most {}.\n{}"
                 "Capture a few dozen rounds once, and launch that graph many times.",
                 rounds, total, target, costs);
  std::uint64_t in_graphs = 0;
  std::uint64_t outside = 0;
  for (const Call& call : calls) {
    if (is_kernel(call))
      (call.graph_node ? in_graphs : outside) += call.launch->profile.total.instructions;
  }
  REQUIRE_OR_SAY(
      in_graphs > 0,
      "No kernel was launched by a graph. Capture some rounds, and run them with cudaGraphLaunch.");
  REQUIRE_OR_SAY(in_graphs > outside,
                 "Most of the work is done by kernels that no graph launches. Launch directly only "
                 "the rounds that are left over after the last whole graph.");
  note(fmt::format("{} launches, captures and waits for {} kernels", total,
                   std::ranges::count_if(calls, is_kernel)));
}

TEST_CASE_METHOD(Check, "streams, events and graphs do not pile up", "[tidy]") {
  // What a first call makes and keeps for later calls is no leak.
  require_evaluate(1000, 2);
  require_diffuse(8, 130);
  require_all_destroyed(require_evaluate(1000, 2));
  require_all_destroyed(require_diffuse(8, 130));
}

TEST_CASE_METHOD(Check, "embeds sm_86 and compute_86 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_86", "compute_86"}));
}
