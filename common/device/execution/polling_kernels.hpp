/// \file
/// Runs kernels so that one which waits for the host can be suspended until the host has acted.
#pragma once

#include "device/execution/coroutine.hpp"
#include "device/execution/kernel_runner.hpp"
#include "device/execution/progress_meter.hpp"
#include "device/execution/time_projection.hpp"
#include "device/host/lock.hpp"
#include "device/host/threads.hpp"
#include "device/streams/queue.hpp"

#include <chrono>
#include <map>
#include <optional>

namespace course::device {

class PollingKernels {
 public:
  PollingKernels(DeviceLock& lock, HostThreads& threads, KernelRunner& kernels,
                 ProgressMeter& meter, TimeProjection& projection)
      : lock_(lock), threads_(threads), kernels_(kernels), meter_(meter), projection_(projection) {}

  /// These two return true if the kernel has ended, and false if it is suspended. That can happen
  /// only if it `may_wait_for_host`.
  bool start(Operation& kernel, const Queue& queue, bool want_footprint);
  /// See Runner::resume().
  bool resume(const Operation& kernel, bool last_chance);
  /// See Runner::pause_for_host().
  bool pause_for_host();

  /// The oldest kernel that is suspended, or null.
  [[nodiscard]] const Operation* suspended() const {
    return under_way_.empty() ? nullptr : under_way_.begin()->second.kernel;
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct UnderWay {
    const Operation* kernel = nullptr;
    std::optional<Coroutine> coroutine;
    bool last_chance = false, has_yielded = false;
    Clock::time_point resumed_at;
  };

  void run(Operation& kernel, const Queue& queue, bool want_footprint, UnderWay* under_way);
  /// See sim::Launch::on_polling.
  bool yield_to_host(UnderWay& under_way, bool stuck);

  DeviceLock& lock_;
  HostThreads& threads_;
  KernelRunner& kernels_;
  ProgressMeter& meter_;
  TimeProjection& projection_;

  std::map<OperationId, UnderWay> under_way_;
  /// How many looks in a row have found every thread of the program blocked, and when the first
  /// was.
  unsigned blocked_looks_ = 0;
  Clock::time_point blocked_since_;
};

}  // namespace course::device
