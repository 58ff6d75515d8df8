/// \file
/// The virtual clock: the host's time, and when each operation starts and ends on the GPU.
#pragma once

#include "device/base/settings.hpp"
#include "device/host/clock_reads.hpp"
#include "device/work/operation.hpp"
#include "estimate/model.hpp"

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>

namespace course::device {

class VirtualClock {
 public:
  explicit VirtualClock(const Settings& settings) : settings_(settings), state_(settings.seed) {}

  /// The host's time, in microseconds.
  [[nodiscard]] double now() const { return now_; }
  /// Adds the cost of the last call, and the time that the host has worked or slept since.
  void begin_call();
  /// The program has control again.
  void leave_device();
  /// The current call is a launch, which costs more than others.
  void charge_launch();
  /// A kernel's first launch also loads it, and from PTX also compiles it.
  void charge_loading(bool compiles);
  void wait_until(double time_us);

  /// The current call records an event that keeps time, which it does at its own end.
  void begin_timing();
  /// Whether an event that keeps time was recorded before the operation was queued.
  [[nodiscard]] bool is_timed(const Operation& operation) const {
    return timed_since_ && operation.queued_us >= *timed_since_;
  }
  /// It changes with each operation other than a kernel, such as a copy or an event.
  [[nodiscard]] std::uint64_t interval() const { return interval_; }

  /// These set the operation's `end_us`. They also delay its `start_us` until the part of the GPU
  /// that it needs, the multiprocessors or a copy engine, is free.
  void run_kernel(Operation& operation, const estimate::GpuTime& time);
  /// As a kernel that does nothing but these instructions, and moves these bytes once.
  void run_ideal_kernel(Operation& operation, double warp_instructions, double bytes);
  void run_other(Operation& operation);

 private:
  enum Engine { multiprocessors, copy_in, copy_out, engine_count };
  using HostClock = std::chrono::steady_clock;

  double jittered(double duration_us);
  void occupy(Engine engine, Operation& operation, double busy_us, double duration_us);

  const Settings& settings_;
  std::uint64_t state_;
  double now_ = 0;
  double call_cost_us_ = 0;  ///< Of the current call. Its work is queued before that is over.
  std::array<double, engine_count> free_at_{};
  std::uint64_t interval_ = 0;
  std::optional<double> timed_since_;
  HostClock::time_point left_device_at_;
};

}  // namespace course::device
