#include "device/work/clock.hpp"

#include <algorithm>

namespace course::device {
namespace {

constexpr double call_us = 2, start_up_us = 2, loading_us = 200, compiling_us = 5000;
constexpr double pinned_bytes_per_us = 24e3, pageable_bytes_per_us = 10e3;  // PCIe 4.0 x16
constexpr double warp_instructions_per_cycle = 4;                           // of one SM
constexpr double jitter = 0.02;

}  // namespace

double VirtualClock::jittered(double duration_us) {
  state_ = state_ * 6364136223846793005ULL + 1442695040888963407ULL;  // Knuth's MMIX generator
  return duration_us * (1 + jitter * static_cast<double>(state_ >> 40) / (1 << 24));
}

void VirtualClock::charge_call() { now_ += jittered(call_us); }

void VirtualClock::charge_loading(bool compiles) {
  now_ += jittered(compiles ? compiling_us : loading_us);
}

void VirtualClock::wait_until(double time_us) { now_ = std::max(now_, time_us); }

void VirtualClock::occupy(Engine engine, Operation& operation, double busy_us, double latency_us) {
  operation.start_us = std::max(operation.start_us, free_at_[engine]);
  free_at_[engine] = operation.start_us + busy_us;
  operation.end_us = operation.start_us + jittered(start_up_us + std::max(busy_us, latency_us));
}

void VirtualClock::run_kernel(Operation& operation, const sim::LaunchResult& result) {
  const binary::Gpu& gpu = *settings_.gpu;
  const double cycles_per_us = gpu.clock_khz / 1e3;
  const double computing = static_cast<double>(result.warp_instructions) /
                           (warp_instructions_per_cycle * gpu.multiprocessors * cycles_per_us);
  const double moving =
      static_cast<double>(result.global_bytes) / gpu.peak_bytes_per_second() * 1e6;
  occupy(multiprocessors, operation, std::max(computing, moving),
         static_cast<double>(result.longest_block_cycles) / cycles_per_us);
}

void VirtualClock::run_other(Operation& operation) {
  const double device_bytes_per_us = settings_.gpu->peak_bytes_per_second() / 1e6;
  operation.end_us = operation.start_us;
  if (const auto* fill = std::get_if<FillTask>(&operation.task)) {
    occupy(multiprocessors, operation, double(fill->extent.bytes()) / device_bytes_per_us, 0);
  } else if (const auto* copy = std::get_if<CopyTask>(&operation.task)) {
    const auto bytes = static_cast<double>(copy->extent.bytes());
    if (copy->direction() == Direction::device_to_device) {
      occupy(multiprocessors, operation, 2 * bytes / device_bytes_per_us, 0);
    } else {
      occupy(copy->from.on_host() ? copy_in : copy_out, operation,
             bytes / (copy->pageable() ? pageable_bytes_per_us : pinned_bytes_per_us), 0);
    }
  }
}

}  // namespace course::device
