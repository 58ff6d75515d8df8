/// \file
/// Carries out the queue's operations, and gives each to the host's checks once it has run.
#pragma once

#include "device/checks/host_access.hpp"
#include "device/execution/kernel_runner.hpp"
#include "device/host/lock.hpp"
#include "device/streams/runner.hpp"

#include <condition_variable>

namespace course::device {

class Executor final : public Runner {
 public:
  Executor(DeviceLock& lock, Buffers& buffers, PageWatch& watch, VirtualClock& clock,
           Report& report, KernelRunner& kernels, HostAccessCheck& host_access,
           MissingWaits& missing_waits)
      : lock_(lock),
        buffers_(buffers),
        watch_(watch),
        clock_(clock),
        report_(report),
        kernels_(kernels),
        host_access_(host_access),
        missing_waits_(missing_waits) {}

  void prepare(Operation& operation) override;
  void run(Operation& operation, const std::vector<const Operation*>& concurrent,
           bool want_footprint) override;
  /// Lets go of the device's lock meanwhile, since the function may wait for another thread.
  void call_host_function(Operation& operation) override;
  void await_host_function(const Operation& operation) override;
  void print_output(Operation& operation) override { print_kernel_output(operation); }
  [[nodiscard]] bool holds_findings() const override { return kernels_.holds_findings(); }
  void publish_findings() override { kernels_.publish_findings(); }

 private:
  DeviceLock& lock_;
  Buffers& buffers_;
  PageWatch& watch_;
  VirtualClock& clock_;
  Report& report_;
  KernelRunner& kernels_;
  HostAccessCheck& host_access_;
  MissingWaits& missing_waits_;
  std::condition_variable_any host_function_ended_;
};

}  // namespace course::device
