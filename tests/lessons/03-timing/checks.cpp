#include "calls.hpp"
#include "grading/grading.hpp"
#include "timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

using namespace course;
using namespace course::grading;

namespace {

constexpr float factor = 2.5F;

struct Problem {
  explicit Problem(int n) : x(random_floats(n)), y(random_floats(n)), out(poisoned<float>(n)) {}

  float time() { return time_axpy(factor, x.data(), y.data(), out.data(), size()); }
  [[nodiscard]] int size() const { return static_cast<int>(x.size()); }
  [[nodiscard]] std::vector<float> expected() const {
    std::vector<float> values(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) values[i] = factor * x[i] + y[i];
    return values;
  }

  std::vector<float> x, y, out;
};

bool about(double a, double b) { return std::abs(a - b) <= 1e-4 * std::abs(b); }

// What lay between the two events of one cudaEventElapsedTime.
struct Interval {
  float milliseconds = 0;
  int launches = 0;
  bool warm = false;         // The kernel had been launched before
  bool host_waited = false;  // So the interval holds the host's delay too
  std::string fault;         // Why it is not the kernel's time, if it is not

  [[nodiscard]] double per_launch() const { return milliseconds / std::max(launches, 1); }
};

// The GPU's queue in order, such as "copy -> kernel x2 -> EVENT".
std::string draw_queue(const std::vector<Call>& calls) {
  std::vector<std::pair<std::string_view, int>> runs;
  for (const Call& call : calls) {
    std::string_view word;
    if (call.work == cudart::Work::kernel) word = "kernel";
    if (call.work == cudart::Work::copy) word = "copy";
    if (call.work == cudart::Work::memset) word = "memset";
    if (call.work == cudart::Work::record) word = "EVENT";
    if (word.empty()) continue;
    if (runs.empty() || runs.back().first != word) runs.emplace_back(word, 0);
    ++runs.back().second;
  }
  constexpr std::size_t most_shown = 12;
  std::string text = "The GPU's queue: ";
  for (std::size_t i = 0; i < std::min(runs.size(), most_shown); ++i) {
    const auto [word, times] = runs[i];
    text += fmt::format("{}{}", i == 0 ? "" : " -> ", word);
    if (times > 1) text += fmt::format(" x{}", times);
  }
  return runs.size() > most_shown ? text + " -> ..." : text;
}

Interval interval_of(const std::vector<Call>& calls, std::size_t reading, int n) {
  const auto record_of = [&](const void* event) {
    std::size_t i = reading;
    while (i > 0 && (calls[i].work != cudart::Work::record || calls[i].event != event)) --i;
    return i;
  };
  const std::size_t start = record_of(calls[reading].event);
  const std::size_t stop = record_of(calls[reading].end_event);

  Interval interval;
  interval.milliseconds = calls[reading].elapsed_ms;
  for (std::size_t i = 0; i < stop; ++i) {
    const Call& call = calls[i];
    if (i <= start) {
      interval.warm |= call.launch.has_value();
    } else if (call.launch) {
      ++interval.launches;
      const std::uint64_t stored = call.launch->profile.total.global_stores.bytes / sizeof(float);
      if (std::cmp_less(stored, n)) {
        interval.fault = fmt::format(
            "A launch between the events writes {} of the {} elements, so its time is not that "
            "of the whole job.",
            stored, n);
      }
    } else if (call.work == cudart::Work::copy || call.work == cudart::Work::memset ||
               call.name.starts_with("cudaMalloc") || call.name.starts_with("cudaFree")) {
      interval.fault =
          at_call(call, fmt::format("this {} is between the events, so its time is counted "
                                    "as the kernel's.",
                                    call.name));
    } else {
      interval.host_waited |= call.blocked_host;
    }
  }
  if (stop < start) {
    interval.fault = at_call(calls[reading], "the events are swapped: the earlier one goes first.");
  } else if (interval.launches == 0) {
    interval.fault = at_call(calls[stop],
                             "no kernel is launched between the two events. Record one before the "
                             "launch and the other after it.");
  }
  return interval;
}

// One call of time_axpy, and the intervals that it read.
struct Timed {
  float reported = 0;
  Observation run;
  std::vector<Interval> intervals;

  // True of one interval's time, and of the mean, median or least of several.
  [[nodiscard]] bool is_among(bool only_warm) const {
    bool below = false;
    bool above = false;
    for (const Interval& interval : intervals) {
      if (!interval.fault.empty() || (only_warm && !interval.warm)) continue;
      below |= interval.per_launch() <= reported * 1.0001;
      above |= interval.per_launch() >= reported * 0.9999;
    }
    return below && above;
  }
};

Timed time_with_events(int n) {
  Problem problem(n);
  Timed timed;
  Attempt outcome;
  timed.run = observe([&] { outcome = attempt([&] { timed.reported = problem.time(); }); },
                      {.counters = true});
  const std::vector<Call>& calls = timed.run.calls;
  show_on_failure([calls] { return draw_queue(calls); });

  const Call* too_early = nullptr;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    if (calls[i].name != "cudaEventElapsedTime") continue;
    if (calls[i].result == cudaSuccess) timed.intervals.push_back(interval_of(calls, i, n));
    too_early = calls[i].result == cudaErrorNotReady ? &calls[i] : nullptr;
  }
  if (too_early != nullptr) {
    fail(at_call(*too_early,
                 "cudaEventElapsedTime gave cudaErrorNotReady: the GPU has not reached the second "
                 "event yet. Wait for that event first.") +
         "\ncudaEventRecord only puts an event in the queue.");
  }
  require_no_findings();
  REQUIRE_OR_SAY(outcome.returned, "time_axpy ended the program:\n{}", last_lines(outcome.printed));
  REQUIRE_OR_SAY(!timed.intervals.empty(),
                 "time_axpy never reads the time between two events.\n"
                 "A launch returns before its kernel runs, so let the GPU read the clock: "
                 "cudaEventRecord on both sides of the launch, then cudaEventElapsedTime.");
  return timed;
}

void require_kernel_time(const Timed& timed) {
  if (timed.is_among(false)) return;
  const auto is_reported = [&](const Interval& interval) {
    return about(timed.reported, interval.milliseconds) ||
           about(timed.reported, interval.per_launch());
  };
  const auto match = std::ranges::find_if(timed.intervals, is_reported);
  const Interval& interval = match != timed.intervals.end() ? *match : timed.intervals.back();
  if (!interval.fault.empty()) fail(interval.fault);
  REQUIRE_OR_SAY(match == timed.intervals.end(),
                 "time_axpy returned the time of {} launches. Divide by their number.",
                 interval.launches);
  fail(fmt::format(
      "time_axpy returned {:.6g} ms, which is not what its events measured.\n"
      "They gave {:.6g} ms for a launch, on the simulator's clock. Return that, in milliseconds.",
      timed.reported, interval.per_launch()));
}

std::string_view bandwidth_clue(double ratio) {
  const double gibi = 1e9 / (1 << 30);
  if (about(ratio, 1 / 3.0) || about(ratio, 2 / 3.0)) return "Count x, y and out: three arrays.";
  if (about(ratio, 0.25) || about(ratio, 1 / 12.0)) return "Count bytes, not elements.";
  if (about(ratio, 1e3) || about(ratio, 1e-3)) return "A second is 1000 milliseconds.";
  if (about(ratio, gibi)) return "A gigabyte here is 10^9 bytes, not 2^30.";
  return "Each element is two 4-byte reads and a write. Use double: the bytes may overflow an int.";
}

// Calls try_axpy, after `sabotage`, and requires one status.
void require_status(cudaError_t expected, std::string_view advice, int threads_per_block,
                    const std::function<void(const float*& x)>& sabotage) {
  const Problem problem(300);
  const DeviceBuffer x(problem.x), y(problem.y), out(problem.out);
  allow_findings("api-error");
  allow_findings("invalid-pointer");
  cudaError_t status = cudaSuccess;
  Attempt outcome;
  observe([&] {
    const float* input = x.data();
    sabotage(input);
    outcome = attempt([&] {
      status = try_axpy(factor, input, y.data(), out.data(), problem.size(), threads_per_block);
    });
  });
  simulator().reset();
  REQUIRE_OR_SAY(outcome.returned,
                 "try_axpy ended the program. Return the error: CUDA_CHECK would exit.");
  // CUDA 12 and 13 differ in their code for a bad launch.
  if (status == cudaErrorInvalidConfiguration) status = cudaErrorInvalidValue;
  REQUIRE_OR_SAY(status == expected, "try_axpy returned {}, not {}.\n{}", cudaGetErrorName(status),
                 cudaGetErrorName(expected), advice);
}

}  // namespace

TEST_CASE_METHOD(Check, "time_axpy works out a * x + y", "[outputs][gpu]") {
  const int n = GENERATE(1, 255, 257, 10007);
  CASE("n = {}", n);
  Problem problem(n);
  problem.time();
  REQUIRE_THAT(problem.out, CloseTo(problem.expected()).named("out"));
}

TEST_CASE_METHOD(Check, "it waits for its events, reads them and destroys them", "[events]") {
  const Timed timed = time_with_events(1009);
  const std::size_t made = timed.run.named("cudaEventCreate").size() +
                           timed.run.named("cudaEventCreateWithFlags").size();
  const std::size_t destroyed = timed.run.named("cudaEventDestroy").size();
  REQUIRE_OR_SAY(made == destroyed,
                 "time_axpy creates {} events and destroys {}. Give each to cudaEventDestroy.",
                 made, destroyed);
  require_no_leaks(timed.run);
}

TEST_CASE_METHOD(Check, "the time is that of the kernel alone", "[interval]") {
  const int n = GENERATE(1009, 20011);
  CASE("n = {}", n);
  const Timed timed = time_with_events(n);
  require_kernel_time(timed);
  if (n == 1009 && std::ranges::any_of(timed.intervals, &Interval::host_waited)) {
    note("The host waits between the events, which adds its delay. Wait after the second one.");
  }
}

TEST_CASE_METHOD(Check, "the kernel is warm when it is timed", "[warm-up]") {
  const Timed timed = time_with_events(1009);
  require_kernel_time(timed);
  REQUIRE_OR_SAY(timed.is_among(true),
                 "The time includes the kernel's first launch, which also loads its code.\n"
                 "Launch it once as a warm-up, before the first event.");
}

TEST_CASE_METHOD(Check, "bandwidth counts every byte read and written", "[bandwidth]") {
  const int n = GENERATE(1000000, 1009, 2000000000);
  CASE("n = {}", n);
  const float milliseconds = random_floats(1, 0.5F, 4).front();
  const double expected = 12.0 * n / (1e6 * milliseconds);
  const double actual = gigabytes_per_second(n, milliseconds);
  REQUIRE_OR_SAY(about(actual, expected), "For {} ms it gave {:.6g} GB/s, not {:.6g}.\n{}",
                 milliseconds, actual, expected, bandwidth_clue(actual / expected));
}

TEST_CASE_METHOD(Check, "try_axpy succeeds when nothing is wrong", "[no-error][gpu]") {
  const int n = GENERATE(0, 1, 129, 1009);
  CASE("n = {}", n);
  const Problem problem(n);
  const DeviceBuffer x(problem.x), y(problem.y), out(problem.out);
  const cudaError_t status = try_axpy(factor, x.data(), y.data(), out.data(), n, 128);
  REQUIRE_OR_SAY(status == cudaSuccess, "try_axpy returned {}.", cudaGetErrorName(status));
  REQUIRE_THAT(out.read(), CloseTo(problem.expected()).named("out"));
}

TEST_CASE_METHOD(Check, "try_axpy returns the error of a refused launch", "[early-error]") {
  CASE("2048 threads in a block");
  require_status(cudaErrorInvalidValue,
                 "A refused launch queues nothing, so a wait finds nothing wrong. Only "
                 "cudaGetLastError tells of it.",
                 2048, [](const float*&) {});
}

TEST_CASE_METHOD(Check, "try_axpy returns an error that surfaces late", "[late-error]") {
  const bool null_pointer = GENERATE(true, false);
  CASE("{}", null_pointer ? "x is a null pointer" : "the kernel fails for another reason");
  const cudaError_t expected = null_pointer ? cudaErrorIllegalAddress : cudaErrorLaunchFailure;
  require_status(expected,
                 "The launch was accepted, and the kernel failed later, as it ran. Wait for it, "
                 "and return what the wait returns.",
                 256, [&](const float*& x) {
                   if (null_pointer) {
                     x = nullptr;
                   } else {
                     simulator().inject_kernel_fault(1, expected);
                   }
                 });
}

TEST_CASE_METHOD(Check, "embeds sm_75, sm_86 and compute_75 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_75", "sm_86", "compute_75"}));
}

TEST_CASE_METHOD(Check, "the host's clock beside your events", "[clocks][gpu-only]") {
  Problem problem(1 << 24);
  const float events = problem.time();
  if (!(events > 0)) SKIP("time_axpy does not give a time yet");

  const DeviceBuffer x(problem.x), y(problem.y), out(problem.out);
  const auto now = [] {
    const auto time = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double, std::milli>(time).count();
  };
  double queued = HUGE_VAL;
  double finished = HUGE_VAL;
  for (int repeat = 0; repeat < 5; ++repeat) {
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    const double before = now();
    launch_axpy(factor, x.data(), y.data(), out.data(), problem.size());
    queued = std::min(queued, now() - before);
    const cudaError_t status = cudaDeviceSynchronize();
    finished = std::min(finished, now() - before);
    REQUIRE(status == cudaSuccess);
  }
  const auto row = [&](std::string_view clock, double milliseconds) {
    return fmt::format("\n  {:<22}{:8.3f} ms {:8.0f} GB/s", clock, milliseconds,
                       gigabytes_per_second(problem.size(), static_cast<float>(milliseconds)));
  };
  note(fmt::format("n = {}", problem.size()) + row("host clock, no wait", queued) +
       row("host clock, with wait", finished) + row("your events", events));
}
