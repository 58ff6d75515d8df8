/// \file
/// Runs one kernel on the simulator, and turns its result into findings, output and a sticky error.
#pragma once

#include "device/base/report.hpp"
#include "device/execution/context.hpp"
#include "device/execution/launch_timer.hpp"
#include "device/execution/oversized.hpp"
#include "device/execution/profile_totals.hpp"
#include "device/execution/sampling.hpp"
#include "device/host/signal_claims.hpp"
#include "device/work/clock.hpp"
#include "device/work/operation.hpp"
#include "sim/launch.hpp"
#include "sim/replay/launch_cache.hpp"

#include <atomic>
#include <optional>
#include <vector>

namespace course::device {

class DeviceRuntime;

/// The sticky error of a kernel that has failed. No later work runs.
struct KernelFault {
  Failure failure;
  bool explained = false;       ///< A finding has named it, or it was injected
  bool visible = false;         ///< The host has waited since, so every call now returns it
  const char* error_name = "";  ///< In the words of the API that launched the kernel
};

/// How a lesson's checks want kernels to be run.
struct RunOptions {
  bool profiling = false;
  std::size_t max_touches = 65536;
  std::optional<SampledRun> sampled_run;
  std::optional<sim::Stragglers> stragglers;
};

/// How a signal handler asks a running kernel to stop.
struct StopRequest {
  std::atomic<bool> kernel_running = false, requested = false;
  std::atomic<int> signal = 0;  ///< The signal that asked, or 0 for the time limit
};

class KernelRunner {
 public:
  KernelRunner(const Settings& settings, const Context& context, sim::Memory& memory,
               Libraries& libraries, VirtualClock& clock, SignalClaims& signals, Report& report)
      : cache(memory),
        settings_(settings),
        context_(context),
        memory_(memory),
        libraries_(libraries),
        clock_(clock),
        signals_(signals),
        report_(report) {}

  /// `operation` holds a KernelTask. The finding for a deadlock names the work in `concurrent`.
  void run(Operation& operation, const std::vector<const Operation*>& concurrent,
           bool want_footprint);

  /// See Runner::holds_findings().
  [[nodiscard]] bool holds_findings() const { return !held_.empty(); }
  void publish_findings();
  void hold_finding(sim::Finding finding) { held_.push_back(std::move(finding)); }

  /// Reports a kernel's failure that no call has returned and no finding has named.
  void report_unseen_fault();
  /// Prints what COURSE_SIM_PROFILE asks for, and hands it to the report.
  void publish_profiles();
  /// Ends a run with an oversized launch, if this operation would let the host see its results.
  void keep_sampled_results_from(const Operation& operation);
  /// Ends a run with an oversized launch, since its verdict is not known.
  void end_if_sampled();

  std::optional<KernelFault> fault;
  RunOptions options;
  StopRequest stop;
  sim::LaunchCache cache;
  /// Adds to each launch just before it runs.
  std::function<void(sim::Launch&)> complete_launch;

 private:
  [[nodiscard]] sim::Launch launch_of(const Operation& operation, const KernelTask& task) const;
  sim::LaunchResult simulate(const KernelTask& task, const sim::Launch& launch,
                             DeviceRuntime& runtime);
  sim::LaunchResult simulate_or_sample(const Operation& operation, sim::Launch& launch,
                                       DeviceRuntime& runtime);
  void take_result(Operation& operation, const std::vector<const Operation*>& concurrent,
                   sim::LaunchResult& result);
  void add_note(model::Diagnostic note);
  void end_failed_kernel(const Operation& operation, const sim::LaunchResult& result);

  const Settings& settings_;
  const Context& context_;
  sim::Memory& memory_;
  Libraries& libraries_;
  VirtualClock& clock_;
  SignalClaims& signals_;
  Report& report_;
  LaunchTimer timer_{settings_, clock_};
  OversizedLaunches oversized_{settings_.time_allowed};
  ProfileTotals profile_totals_;
  std::vector<sim::Finding> held_;
};

/// Prints what a kernel gave to printf, once.
void print_kernel_output(Operation& operation);

}  // namespace course::device
