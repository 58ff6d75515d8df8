#include "calls.hpp"
#include "grading/grading.hpp"
#include "grading/spread.hpp"
#include "intervals.hpp"
#include "timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <memory>

using namespace course;
using namespace course::grading;

namespace {

struct Problem {
  explicit Problem(int n) : x(random_floats(n)), y(random_floats(n)), out(poisoned<float>(n)) {}

  float time() { return time_axpy(factor, x.data(), y.data(), out.data(), size()); }
  [[nodiscard]] int size() const { return static_cast<int>(x.size()); }

  // An answer rounds a * x, below 3, and the sum, below 4, by at most 2^-24 of each. That is under
  // 7 * 2^-24 = 4.2e-7 in all, and CloseTo allows 1e-6.
  void require_result(const std::vector<float>& actual) const {
    std::vector<double> expected(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) expected[i] = double{factor} * x[i] + y[i];
    REQUIRE_THAT(actual, CloseTo(expected).named("out"));
  }

  float factor = random_floats(1, 2, 3).front();
  std::vector<float> x, y, out;
};

// A time or a bandwidth is a few float operations from its inputs, each off by at most 2^-24 = 6e-8
// of the result. This leaves room for 1,600 of them. A mean of more intervals than that may round
// further, but it lies well inside their range, which the simulator's clock makes 1% wide or more.
constexpr double rounding = 1e-4;

bool about(double a, double b) { return std::abs(a - b) <= rounding * std::abs(b); }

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
      below |= interval.per_launch() <= reported * (1 + rounding);
      above |= interval.per_launch() >= reported * (1 - rounding);
    }
    return below && above;
  }
};

Timed time_with_events(int n) {
  Problem problem(n);
  Timed timed;
  Attempt outcome;
  simulator().set_max_touches(0);  // An answer may launch thousands of times
  timed.run = observe([&] { outcome = attempt([&] { timed.reported = problem.time(); }); },
                      {.counters = true});
  const std::vector<Call>& calls = timed.run.calls;
  show_on_failure([queue = draw_queue(calls)] { return queue; });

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
  if (about(ratio, 1 / 3.0) || about(ratio, 2 / 3.0)) {
    return "The kernel reads x and y, and writes out. Count the bytes of all three arrays.";
  }
  if (about(ratio, 0.25) || about(ratio, 1 / 12.0)) {
    return "Count bytes, not elements: a float takes 4 bytes.";
  }
  if (about(ratio, 1e3) || about(ratio, 1e-3)) {
    return "That is off by a factor of 1000. Divide the milliseconds by 1000 to get seconds.";
  }
  if (about(ratio, gibi)) return "A gigabyte here is 10^9 bytes, not 2^30.";
  return "For each element the kernel reads two floats and writes one, each of 4 bytes. Work in "
         "double, since the number of bytes may not fit in an int.";
}

// A problem whose arrays are on the device, for try_axpy.
struct DeviceProblem : Problem {
  using Problem::Problem;

  cudaError_t run(const float* x_pointer, int threads_per_block) const {
    cudaError_t status = cudaSuccess;
    const Attempt outcome = attempt([&] {
      status = try_axpy(factor, x_pointer, device_y.data(), device_out.data(), size(),
                        threads_per_block);
    });
    REQUIRE_OR_SAY(outcome.returned,
                   "try_axpy ended the program.\nIt must return the error to its caller, so do not "
                   "use CUDA_CHECK there, which exits.");
    return status;
  }

  void require_success(int threads_per_block) const {
    const cudaError_t status = run(device_x.data(), threads_per_block);
    REQUIRE_OR_SAY(status == cudaSuccess, "try_axpy returned {} for a launch with nothing wrong.",
                   cudaGetErrorName(status));
    require_result(device_out.read());
  }

  DeviceBuffer<float> device_x{x}, device_y{y}, device_out{out};
};

void require_launch_only_queues(const DeviceProblem& problem) {
  const Observation run = observe([&] {
    launch_axpy(problem.factor, problem.device_x.data(), problem.device_y.data(),
                problem.device_out.data(), problem.size());
  });
  for (const Call& call : run.calls) {
    REQUIRE_OR_SAY(
        !call.blocked_host, "{}",
        at_call(call, "launch_axpy must return at once, and this call waits for the GPU."));
  }
  problem.require_result(problem.device_out.read());
}

using Axpy = std::function<void(float a, const float* x, const float* y, float* out)>;

void require_right_at_large_size(int n, const Axpy& axpy) {
  LargeProblem problem;
  const auto x = problem.input<float>("x", n);
  const auto y = problem.input<float>("y", n);
  const auto out = problem.output<float>("out", n);
  problem.solve = [&] { axpy(3, x.data(), y.data(), out.data()); };
  problem.expected = [&](std::size_t i) { return 3 * x[i] + y[i]; };
  require_spread(require_right_in_sample(problem), problem.data_bytes(), shared_out);
}

// Memory from calloc costs nothing until it is written, and a sample leaves large copies out.
void require_timed_launches_cover(int n) {
  const std::shared_ptr<void> zeros(std::calloc(n, sizeof(float)), std::free);
  if (zeros == nullptr) SKIP("This machine allows too little address space.");
  float* const x = static_cast<float*>(zeros.get());
  auto launches = kernels_run(sample_of([&] { time_axpy(3, x, x, x, n); }));
  // Of hundreds of launches, only the first few are sampled.
  std::erase_if(launches, [](const Call& call) { return sampled_blocks(*call.launch).empty(); });
  const Call& last = launches.back();
  const double bytes = 1.0 * n * sizeof(float);
  const double written = most_bytes({.calls = {last}}, Access::written).value_or(bytes);
  REQUIRE_OR_SAY(written >= bytes,
                 "At most {:.0f} of the {} elements are written.\n{}\nlaunch_axpy works out how "
                 "many blocks it takes.",
                 written / sizeof(float), n, at_call(last, "this launch is too small"));
  require_spread({.calls = {last}}, 3 * bytes, shared_out);
}

void require_status(cudaError_t status, cudaError_t expected, std::string_view advice) {
  // CUDA 12 and 13 differ in their code for a bad launch.
  if (status == cudaErrorInvalidConfiguration) status = cudaErrorInvalidValue;
  REQUIRE_OR_SAY(status == expected, "try_axpy returned {}, not {}.\n{}", cudaGetErrorName(status),
                 cudaGetErrorName(expected), advice);
}

// Has the next launch refused as on a GPU for which the program holds no code.
void refuse_next_launch() {
  const DeviceProblem rehearsal(1);  // Shows which function the answer launches with
  const auto launches = observe([&] { rehearsal.require_success(256); }).launches();
  REQUIRE_OR_SAY(!launches.empty(), "try_axpy launches no kernel.");
  simulator().inject_error(launches.front().name, 1, cudaErrorNoKernelImageForDevice);
}

}  // namespace

TEST_CASE_METHOD(Check, "time_axpy works out a * x + y", "[outputs][gpu]") {
  // The bytes of the last size do not fit in an int.
  const int n = GENERATE(1, 255, 257, 10007, large_sizes.front(), 550'000'000);
  CASE("n = {}", n);
  if (n >= large_sizes.front()) {
    if (!on_gpu()) require_timed_launches_cover(n);
    return;
  }
  Problem problem(n);
  problem.time();
  problem.require_result(problem.out);
  if (!on_gpu()) require_launch_only_queues(DeviceProblem(n));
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
  const int n = GENERATE(1009, 4099);
  CASE("n = {}", n);
  require_kernel_time(time_with_events(n));
  SUCCEED();
}

TEST_CASE_METHOD(Check, "the kernel is warm when it is timed", "[warm-up]") {
  const Timed timed = time_with_events(1009);
  require_kernel_time(timed);
  REQUIRE_OR_SAY(timed.is_among(true),
                 "The time includes the kernel's first launch, which also loads its code.\n"
                 "Launch that same kernel once as a warm-up, before the first event.");
}

TEST_CASE_METHOD(Check, "bandwidth counts every byte read and written", "[bandwidth]") {
  const int n = GENERATE(1000000, 1009, 2000000000, std::numeric_limits<int>::max());
  CASE("n = {}", n);
  const float milliseconds = random_floats(1, 0.5F, 4).front() / (n == 1009 ? 1000.0F : 1.0F);
  const double expected = 12.0 * n / (1e6 * milliseconds);
  const double actual = gigabytes_per_second(n, milliseconds);
  REQUIRE_OR_SAY(about(actual, expected), "For {} ms it gave {:.6g} GB/s, not {:.6g}.\n{}",
                 milliseconds, actual, expected, bandwidth_clue(actual / expected));
}

TEST_CASE_METHOD(Check, "try_axpy succeeds when nothing is wrong", "[no-error][gpu]") {
  const int n = GENERATE(0, 1, 129, 1009, from_range(large_sizes));
  CASE("n = {}", n);
  if (n >= large_sizes.front()) {
    if (on_gpu()) return;
    require_right_at_large_size(n, [n](float a, const float* x, const float* y, float* out) {
      launch_axpy(a, x, y, out, n);
    });
    require_right_at_large_size(n, [n](float a, const float* x, const float* y, float* out) {
      try_axpy(a, x, y, out, n, 128);
    });
    return;
  }
  for (const int threads_per_block : {128, 1024, 33}) {
    DeviceProblem(n).require_success(threads_per_block);
  }
}

TEST_CASE_METHOD(Check, "try_axpy returns the error of a refused launch", "[early-error]") {
  const bool too_many_threads = GENERATE(true, false);
  CASE("{}", too_many_threads ? "2048 threads in a block" : "no code for this GPU");
  allow_findings("api-error");
  const DeviceProblem problem(300);
  if (!too_many_threads) refuse_next_launch();
  require_status(problem.run(problem.device_x.data(), too_many_threads ? 2048 : 256),
                 too_many_threads ? cudaErrorInvalidValue : cudaErrorNoKernelImageForDevice,
                 "A refused launch queues nothing, so a wait finds nothing wrong. Only "
                 "cudaGetLastError tells of it.");

  show_on_failure([] {
    return "This was the call after a refused launch, when a program must be able to carry on. "
           "cudaGetLastError clears the error that it returns. cudaPeekAtLastError leaves it for "
           "the next call to find.";
  });
  problem.require_success(256);
}

TEST_CASE_METHOD(Check, "try_axpy returns an error that surfaces late", "[late-error]") {
  const bool bad_address = GENERATE(true, false);
  CASE("{}", bad_address ? "x is a bad address" : "the kernel fails for another reason");
  allow_findings("api-error");
  allow_findings("invalid-pointer");
  const DeviceProblem problem(300);
  const cudaError_t expected = bad_address ? cudaErrorIllegalAddress : cudaErrorLaunchFailure;
  if (!bad_address) simulator().inject_kernel_fault(1, expected);
  // Not null, which an answer may turn away before it launches.
  const auto* nowhere = reinterpret_cast<const float*>(256);
  const cudaError_t status = problem.run(bad_address ? nowhere : problem.device_x.data(), 256);
  simulator().reset();
  require_status(status, expected,
                 "The launch was accepted, and the kernel failed later, as it ran. Wait for it, "
                 "and return what the wait returns.");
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
    launch_axpy(problem.factor, x.data(), y.data(), out.data(), problem.size());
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
