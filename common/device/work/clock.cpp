#include "device/work/clock.hpp"

#include <algorithm>
#include <utility>

namespace course::device {
namespace {

using namespace std::chrono_literals;

constexpr double call_us = 1.3, start_up_us = 2, loading_us = 200, compiling_us = 5000;
constexpr double pageable_bytes_per_us = 10e3;
constexpr double jitter = 0.01;

/// What the thread had done when it last left the device, or a moment before.
struct EffortAtLeaving {
  HostEffort effort;
  std::chrono::steady_clock::time_point taken_at;
};
constinit thread_local EffortAtLeaving at_leaving;

}  // namespace

double VirtualClock::jittered(double duration_us) {
  state_ = state_ * 6364136223846793005ULL + 1442695040888963407ULL;  // Knuth's MMIX generator
  return duration_us * (1 + jitter * static_cast<double>(state_ >> 40) / (1 << 24));
}

// Short pauses, and those in which the thread only waited for a core, do not count. So a program
// that does nothing between its calls sees the same times in every run.
void VirtualClock::begin_call() {
  now_ += jittered(std::exchange(call_cost_us_, call_us));
  if (!timed_since_) return;
  const std::chrono::duration<double, std::micro> pause = HostClock::now() - left_device_at_;
  if (pause > 300us && HostEffort::now().is_much_more_than(at_leaving.effort))
    now_ += pause.count();
}

void VirtualClock::leave_device() {
  if (!timed_since_) return;
  left_device_at_ = HostClock::now();
  // Asking for the effort takes two system calls, which is too much for every call of a loop.
  if (left_device_at_ - at_leaving.taken_at > 50us)
    at_leaving = {HostEffort::now(), left_device_at_};
}

void VirtualClock::charge_launch() { call_cost_us_ = estimate::Rates().launch_call_seconds * 1e6; }

void VirtualClock::charge_loading(bool compiles) {
  now_ += jittered(compiles ? compiling_us : loading_us);
}

void VirtualClock::wait_until(double time_us) { now_ = std::max(now_, time_us); }

void VirtualClock::begin_timing() {
  now_ += std::exchange(call_cost_us_, 0);
  if (!timed_since_) timed_since_ = now_;
}

void VirtualClock::occupy(Engine engine, Operation& operation, double busy_us, double duration_us) {
  operation.start_us = std::max(operation.start_us, free_at_[engine]);
  free_at_[engine] = operation.start_us + busy_us;
  operation.end_us = operation.start_us + jittered(duration_us);
}

void VirtualClock::run_kernel(Operation& operation, const estimate::GpuTime& time) {
  occupy(multiprocessors, operation, time.exclusive_seconds * 1e6, time.seconds * 1e6);
}

void VirtualClock::run_ideal_kernel(Operation& operation, double warp_instructions, double bytes) {
  run_kernel(operation,
             estimate::ideal_time(warp_instructions, bytes, estimate::Rates::of(*settings_.gpu)));
}

void VirtualClock::run_other(Operation& operation) {
  ++interval_;
  operation.end_us = operation.start_us;
  if (const auto* fill = std::get_if<FillTask>(&operation.task)) {
    run_ideal_kernel(operation, 0, static_cast<double>(fill->extent.bytes()));
  } else if (const auto* copy = std::get_if<CopyTask>(&operation.task)) {
    const auto bytes = static_cast<double>(copy->extent.bytes());
    if (copy->direction() == Direction::device_to_device)
      return run_ideal_kernel(operation, 0, 2 * bytes);
    const double busy_us =
        bytes /
        (copy->pageable() ? pageable_bytes_per_us : estimate::Rates().host_bytes_per_second / 1e6);
    occupy(copy->from.on_host() ? copy_in : copy_out, operation, busy_us, start_up_us + busy_us);
  }
}

}  // namespace course::device
