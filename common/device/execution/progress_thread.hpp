/// \file
/// Runs queued work for a program that waits without calling CUDA: one that polls pinned memory, or
/// sleeps until a host function wakes it. Lazy streams would leave such a program waiting for ever.
#pragma once

#include "device/checks/host_access.hpp"
#include "device/execution/executor.hpp"
#include "device/host/lock.hpp"
#include "device/streams/queue.hpp"

#include <chrono>

namespace course::device {

class ProgressThread {
 public:
  ProgressThread(DeviceLock& lock, HostThreads& threads, Queue& queue, PageWatch& watch,
                 Executor& executor, HostAccessCheck& host_access, KernelRunner& kernels,
                 Report& report)
      : lock_(lock),
        threads_(threads),
        queue_(queue),
        watch_(watch),
        executor_(executor),
        host_access_(host_access),
        kernels_(kernels),
        report_(report) {}

  /// Starts the thread, unless this process has it already. It runs until the process ends.
  void start();
  /// The program has just called CUDA, so it is not stuck.
  void note_call() { last_call_ = Clock::now(); }
  /// The program is polling for a host function, so the next step should run it.
  void hurry() { hurried_ = true; }

 private:
  using Clock = std::chrono::steady_clock;

  /// Runs the work that the program seems to be waiting for, if there is any.
  void step();
  void finish(const std::vector<OperationId>& wanted);

  DeviceLock& lock_;
  HostThreads& threads_;
  Queue& queue_;
  PageWatch& watch_;
  Executor& executor_;
  HostAccessCheck& host_access_;
  KernelRunner& kernels_;
  Report& report_;

  int process_ = 0;  ///< The process that has the thread. A forked child needs its own.
  Clock::time_point last_call_;
  Clock::time_point last_seen_at_work_;  ///< When the program was last seen not to be polling
  bool hurried_ = false;
  bool woke_program_before_ = false;  ///< If so it will wait this way again, so wake it sooner
};

}  // namespace course::device
