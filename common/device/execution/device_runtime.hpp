/// \file
/// Answers what a kernel, through the device runtime, asks about the GPU and about other kernels.
#pragma once

#include "device/execution/context.hpp"
#include "device/execution/launch_timer.hpp"
#include "device/execution/profile_totals.hpp"
#include "device/work/task.hpp"
#include "sim/children.hpp"

#include <map>

namespace course::device {

/// It serves one launch by the host, and all its descendants.
class DeviceRuntime final : public sim::RuntimeServices {
 public:
  DeviceRuntime(const KernelTask& root, const Settings& settings, const Context& context,
                Libraries& libraries, LaunchTimer& timer, ProfileTotals& profile_totals)
      : root_(root),
        settings_(settings),
        context_(context),
        libraries_(libraries),
        timer_(timer),
        profile_totals_(profile_totals) {}

  sim::LaunchResult run_grid(const sim::Launch& launch, sim::Memory& memory) override;
  const sim::Kernel* kernel_at(sim::Address address) override;
  void fit(sim::Launch& child) override;
  sim::KernelAttributes attributes_of(const sim::Kernel& kernel) override;
  int blocks_per_multiprocessor(const sim::Kernel& kernel, int threads,
                                std::size_t dynamic_shared_bytes) override;

  std::optional<int> attribute(int number) override;
  std::optional<std::size_t> limit(unsigned number) override;
  std::size_t pending_launch_limit() override {
    return context_.limits[Context::pending_launch_limit];
  }
  int cache_config() override { return context_.cache_config; }

  const char* error_name(sim::RuntimeError error) override {
    return root_.api->error_name(static_cast<Error>(error));
  }
  const char* error_text(sim::RuntimeError error) override {
    return root_.api->error_text(static_cast<Error>(error));
  }
  void note_grid(const sim::Launch& launch, const sim::LaunchResult& result) override;

  /// The estimate for the launch, once note_grid() has had it. A family of grids has none.
  [[nodiscard]] const std::optional<estimate::GpuTime>& time() const { return time_; }

 private:
  const Function* function_of(const sim::Kernel& kernel);

  const KernelTask& root_;
  const Settings& settings_;
  const Context& context_;
  Libraries& libraries_;
  LaunchTimer& timer_;
  ProfileTotals& profile_totals_;
  std::optional<estimate::GpuTime> time_;
  std::map<sim::Address, const sim::Kernel*> kernels_;
  std::map<const sim::Kernel*, const Function*> functions_;
};

}  // namespace course::device
