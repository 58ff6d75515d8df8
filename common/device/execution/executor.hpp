/// \file
/// Carries out the queue's operations, and gives each to the host's checks once it has run.
#pragma once

#include "device/checks/host_access.hpp"
#include "device/checks/watched_work.hpp"
#include "device/execution/polling_kernels.hpp"
#include "device/streams/runner.hpp"

#include <condition_variable>
#include <set>

namespace course::device {

class Executor final : public Runner {
 public:
  /// The parts of the device that it uses.
  struct Parts {
    DeviceLock& lock;
    HostThreads& threads;
    SignalClaims& signals;
    PageWatch& watch;
    Buffers& buffers;
    VirtualClock& clock;
    Report& report;
    KernelRunner& kernels;
    ProgressMeter& meter;
    Uses& uses;
    AccessHistory& history;
    WatchedWork& watched;
    HostAccessCheck& host_access;
    MissingWaits& missing_waits;
    Tool* tool;  ///< Usually null
    TimeProjection& projection;
  };

  explicit Executor(const Parts& parts) : parts_(parts) {}

  /// Call it just before control returns to the program. It arms the page watch.
  void return_to_program();

  void prepare(Operation& operation) override;
  void run(Operation& operation, const Queue& queue, FootprintNeed need) override;
  /// Lets go of the device's lock meanwhile, since the function may wait for another thread.
  void call_host_function(Operation& operation, Queue& queue) override;
  void await_host_function(const Operation& operation) override;
  void print_output(Operation& operation) override { print_kernel_output(operation); }
  bool pause_for_host() override { return polling_.pause_for_host(); }
  void resume(Operation& operation, bool last_chance) override;
  void note_wait(Epoch last) override;
  void note_idle() override;
  [[nodiscard]] bool holds_findings() const override { return parts_.kernels.holds_findings(); }
  void publish_findings() override { parts_.kernels.publish_findings(); }

 private:
  void arm_watch();
  /// Makes the pinned and managed memory of an operation ready for it.
  void open_memory(const Operation& operation);
  /// For a kernel during which the host may write managed memory.
  void assume_written(const Operation& kernel);
  bool wants_footprint(const Operation& kernel, FootprintNeed need);
  void run_kernel(Operation& kernel, const Queue& queue, FootprintNeed need);
  void run_other(Operation& operation);
  /// Marks an operation done, and checks it. Only what other work can overlap joins the history.
  void finish(Operation& operation, bool may_overlap);

  Parts parts_;
  PollingKernels polling_{parts_.lock, parts_.threads, parts_.kernels, parts_.meter,
                          parts_.projection};
  /// Hashes of the launches whose footprints have been taken on FootprintNeed::possible.
  std::set<std::size_t> recorded_launches_;
  std::condition_variable_any host_function_ended_;
};

}  // namespace course::device
