/// \file
/// The virtual clock. It gives times of a plausible order and shape, and predicts nothing.
#pragma once

#include "device/base/settings.hpp"
#include "device/work/operation.hpp"
#include "sim/launch.hpp"

#include <array>
#include <cstdint>

namespace course::device {

class VirtualClock {
 public:
  explicit VirtualClock(const Settings& settings) : settings_(settings), state_(settings.seed) {}

  /// The host's time, in microseconds.
  [[nodiscard]] double now() const { return now_; }
  void charge_call();
  /// A kernel's first launch also loads it, and from PTX also compiles it.
  void charge_loading(bool compiles);
  void wait_until(double time_us);

  /// These set the operation's `end_us`. They also delay its `start_us` until the part of the GPU
  /// that it needs, the multiprocessors or a copy engine, is free.
  void run_kernel(Operation& operation, const sim::LaunchResult& result);
  void run_other(Operation& operation);

 private:
  enum Engine { multiprocessors, copy_in, copy_out, engine_count };

  double jittered(double duration_us);
  void occupy(Engine engine, Operation& operation, double busy_us, double latency_us);

  const Settings& settings_;
  std::uint64_t state_;
  double now_ = 0;
  std::array<double, engine_count> free_at_{};
};

}  // namespace course::device
