/// \file
/// All the state of the simulated runtime. One lock guards it.
#pragma once

#include "cudart/checks/leaks.hpp"
#include "cudart/checks/unfinished.hpp"
#include "cudart/core/background.hpp"
#include "cudart/core/call.hpp"
#include "cudart/core/clock.hpp"
#include "cudart/core/executor.hpp"
#include "cudart/core/profile_totals.hpp"
#include "cudart/core/report.hpp"
#include "cudart/core/streams.hpp"
#include "cudart/core/trace.hpp"

#include <array>
#include <condition_variable>
#include <mutex>
#include <set>

namespace course::cudart {

/// A mutex that a signal handler can ask whether its own thread holds it.
class RuntimeLock {
 public:
  void lock() {
    mutex_.lock();
    this_thread.holds_lock = true;
  }
  bool try_lock() { return this_thread.holds_lock = mutex_.try_lock(); }
  void unlock() {
    this_thread.holds_lock = false;
    mutex_.unlock();
  }

 private:
  std::mutex mutex_;
};

struct Pool {
  std::map<cudaMemPoolAttr, std::uint64_t> attributes;
};

/// What a program can set on its device, until cudaDeviceReset.
struct DeviceState {
  /// By cudaLimit: stack, printf buffer, heap, sync depth, pending launches, L2 fetch, L2 set
  /// aside.
  std::array<std::size_t, 7> limits{1024, 8650752, 8 << 20, 0, 2048, 64, 0};
  unsigned flags = cudaDeviceMapHost;
  cudaFuncCache cache_config = cudaFuncCachePreferNone;
  cudaMemPool_t default_pool = nullptr, current_pool = nullptr;
};

/// An error that a check has asked for.
struct Injection {
  std::string function;  ///< Empty for a kernel fault
  int calls_left = 0;
  cudaError_t error = cudaSuccess;
};

struct Runtime {
  explicit Runtime(Settings initial) : settings(std::move(initial)) {}

  RuntimeLock lock;
  std::condition_variable_any host_function_ended;

  Settings settings;
  Report report{settings};
  Trace trace;
  VirtualClock clock{settings};
  DeviceState device;
  unsigned resets = 0;

  sim::Memory memory;
  Buffers buffers{memory, settings};
  Handles<cudaMemPool_t, Pool> pools{"memory pool", cudaErrorInvalidValue};
  Modules modules{memory, buffers, settings};
  Handles<cudaLibrary_t, Module*> libraries{"library", cudaErrorInvalidResourceHandle};

  Queue queue;
  Streams streams;
  Graphs graphs;
  Executor executor;
  ProfileTotals profile_totals;
  PageWatch watch;
  Background background;

  std::vector<Injection> injections;
  /// Errors that have been reported or injected, and that any call would now fail with.
  std::set<cudaError_t> known_errors;
  /// What kernels had allocated at the last Probe::reset(), which is no leak.
  std::set<const sim::Allocation*> old_heap;
  /// The lines on either side of a missing wait.
  std::set<sim::Location> unwaited_calls;

  /// The streams and events that have not been destroyed.
  std::map<const void*, HandleOrigin> handle_origins;
  UnmeasuredTimes unmeasured_times;

  /// Counts a call of `function`, and gives the error injected for it, if any.
  cudaError_t take_injected(std::string_view function);
  /// Runs what is queued, then destroys all that the program has made.
  void reset_device(const CallSite& site);
};

/// Made on first use, and never destroyed: a program's static destructors may still call it.
Runtime& runtime();

}  // namespace course::cudart
