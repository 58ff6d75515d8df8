/// \file
/// The simulated GPU with its contexts, as every C API in a process sees it.
#pragma once

#include "device/base/function_ref.hpp"
#include "device/checks/event_timing.hpp"
#include "device/checks/expected_failures.hpp"
#include "device/checks/graph_addresses.hpp"
#include "device/checks/host_timing.hpp"
#include "device/checks/leaks.hpp"
#include "device/checks/memset_values.hpp"
#include "device/checks/unfinished.hpp"
#include "device/code/modules.hpp"
#include "device/execution/contexts.hpp"
#include "device/execution/executor.hpp"
#include "device/execution/injections.hpp"
#include "device/execution/progress_thread.hpp"
#include "device/memory/pools.hpp"
#include "device/memory/texture_objects.hpp"
#include "device/streams/streams.hpp"

namespace course::device {

/// Owns the parts and connects them. No part knows the Device: each gets what it uses when it is
/// constructed, and so can use only those above it here. Use them only inside enter().
struct Device {
  explicit Device(Settings initial) : settings(std::move(initial)) {
    report.measure_progress = [this] { return meter.read(); };
    kernels.cache.host_is_idle = [this] { return threads.others() == HostThreads::Others::none; };
  }

  /// Runs the body under the lock, as the program passes control to the device and gets it back.
  /// An exception that leaves the body ends the run.
  void enter(FunctionRef body);
  enum class PoolMemory { goes, stays };
  /// Runs what is queued, then destroys all that the program has made.
  void reset(const CallSite& site, PoolMemory pool_memory = PoolMemory::goes);
  void report_leaks(LeakCheck::Held held);
  /// Makes the checks that are due when the program exits with `status`. Returns the status that
  /// it should exit with instead.
  int finish(int status);

  DeviceLock lock;
  SignalClaims signals;
  PageWatch watch;
  HostThreads threads;

  Settings settings;
  Report report{settings};
  Trace trace;
  VirtualClock clock{settings};
  Context context;  ///< The settings of the context that `contexts` has entered
  Injections injections;

  sim::Memory memory;
  Buffers buffers{memory, settings};
  Pools pools{buffers};
  Arrays arrays{buffers};
  TextureObjects texture_objects{memory};
  Libraries libraries{memory, buffers, settings};
  Modules modules{libraries, buffers, settings};

  MissingWaits missing_waits{report};
  Uses uses;
  AccessHistory history;
  WatchedWork watched{buffers, watch, missing_waits};
  HostAccessCheck host_access{buffers, watch, history, uses, missing_waits};
  LeakCheck leaks{memory, buffers, watch, settings};
  ExpectedFailures expected_failures{report};
  GraphAddresses graph_addresses{memory, report};
  MemsetValues memset_values{report};
  UnmeasuredTimes unmeasured_times;

  KernelRunner kernels{settings, context, memory, libraries, clock, signals, report};
  ProgressMeter meter;
  TimeProjection projection{settings, meter};
  Executor executor{{lock, threads, signals, watch, buffers, clock, report, kernels, meter, uses,
                     history, watched, host_access, missing_waits, settings.tool, projection}};
  Queue queue{executor, clock, trace};
  Graphs graphs;
  Streams streams{queue, graphs};
  Contexts contexts{context, streams, queue};
  HostTiming host_timing{queue, report};
  EventTiming event_timing{queue, report};
  ProgressThread progress{lock, threads, queue, watch, executor, host_access, kernels, report};
};

}  // namespace course::device
