/// \file
/// Carries out one operation: runs the kernel, moves the bytes, calls the function.
#pragma once

#include "cudart/core/failure.hpp"
#include "cudart/core/operation.hpp"
#include "cudart/core/sampling.hpp"
#include "sim/launch.hpp"

#include <atomic>
#include <optional>
#include <string>
#include <vector>

namespace course::cudart {

/// How a kernel broke the context. No later work runs.
struct KernelFault {
  Failure failure;
  bool explained = false;  ///< A finding has named it, or it was injected
  bool visible = false;    ///< The host has waited since, so every call now returns it
};

class Executor {
 public:
  void run(Operation& operation, bool want_footprint);
  /// Lets go of the runtime's lock meanwhile, since the function may wait for another thread.
  void call_host_function(Operation& operation);
  static void print_output(Operation& operation);

  /// A kernel's finding of uninitialized memory is held back until its cause has been looked for.
  [[nodiscard]] bool holds_findings() const { return !held_.empty(); }
  void publish_findings();

  /// Reports a kernel's failure that no call has returned and no finding has named.
  void report_unseen_fault();

  std::optional<KernelFault> fault;
  bool profiling = false;
  std::size_t max_touches = 65536;
  std::optional<SampledRun> sampled_run;
  std::optional<sim::Stragglers> stragglers;
  unsigned host_functions_running = 0;
  /// Shared with the signal handlers.
  std::atomic<bool> kernel_running = false, stop = false;

 private:
  void run_kernel(Operation& operation, const KernelTask& task, bool want_footprint);
  void take_result(Operation& operation, const KernelTask& task, sim::LaunchResult& result);
  void end_failed_kernel(const Operation& operation, const sim::LaunchResult& result);

  std::vector<sim::Finding> held_;
};

}  // namespace course::cudart
