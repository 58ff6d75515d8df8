/// \file
/// Gives each launch its time on the GPU, at as little cost as the program allows.
///
/// The full estimate needs a launch's activity and its SASS. It is made only where it can be seen:
/// in a profiled run, or once the program has recorded an event that keeps time. A launch that
/// repeats an earlier one takes that one's estimate.
#pragma once

#include "device/base/settings.hpp"
#include "device/code/machine_kernels.hpp"
#include "device/work/clock.hpp"
#include "estimate/model.hpp"

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <tuple>

namespace course::device {

class LaunchTimer {
 public:
  LaunchTimer(const Settings& settings, const VirtualClock& clock)
      : settings_(settings), clock_(clock) {}

  /// Whether the launch of this operation is to record its activity.
  bool wants_activity(const Operation& operation, const sim::Launch& launch);
  /// Whether a launch of this kernel and shape has been estimated.
  [[nodiscard]] bool knows(const sim::Launch& launch) const;

  /// From the result's activity if it has one, and else from the last launch like it that had.
  std::optional<estimate::Prediction> predict(const LoadedKernel& kernel, const sim::Launch& launch,
                                              const sim::LaunchResult& result);
  /// For a launch that has no prediction.
  [[nodiscard]] estimate::GpuTime rough_time(const sim::LaunchResult& result) const;

 private:
  /// A kernel on a GPU, with its grid, block and dynamic shared memory.
  using Key = std::tuple<std::shared_ptr<const sim::Program>, const binary::Gpu*,
                         std::array<std::uint32_t, 6>, std::size_t>;

  struct History {
    std::uint64_t fresh_launches = 0;  ///< Those that were not mere repeats
    std::size_t arguments = 0;         ///< A hash of the last one's
    std::uint64_t interval = 0;        ///< VirtualClock::interval() at the last one
    std::weak_ptr<const sim::Activity> activity;
    double warp_instructions = 0;
    std::optional<estimate::Prediction> prediction;
  };

  [[nodiscard]] Key key_of(const sim::Launch& launch) const;
  estimate::Prediction predict_afresh(LoadedKernel kernel, const sim::Launch& launch,
                                      const sim::Activity& activity);

  const Settings& settings_;
  const VirtualClock& clock_;
  MachineKernels machine_kernels_;
  std::map<Key, History> histories_;
};

}  // namespace course::device
