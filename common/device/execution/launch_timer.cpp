#include "device/execution/launch_timer.hpp"

#include "device/code/occupancy.hpp"

#include <algorithm>
#include <bit>

namespace course::device {
namespace {

/// Of further launches with the same kernel and shape, only the 256th, the 512th and so on are.
constexpr std::uint64_t launches_always_estimated = 128;
constexpr std::size_t most_histories = 4096;

/// The prediction for a launch that is like the predicted one, but does `ratio` times its work.
estimate::Prediction scaled(estimate::Prediction prediction, double ratio,
                            const estimate::Rates& rates) {
  estimate::GpuTime& time = prediction.time;
  time.seconds = rates.launch_gap_seconds + ratio * (time.seconds - rates.launch_gap_seconds);
  time.exclusive_seconds *= ratio;
  prediction.estimate.seconds = std::max(time.seconds, rates.launch_call_seconds);
  return prediction;
}

}  // namespace

LaunchTimer::Key LaunchTimer::key_of(const sim::Launch& launch) const {
  const sim::Dim3 &grid = launch.grid, &block = launch.block;
  return {launch.kernel->program,
          settings_.gpu,
          {grid.x, grid.y, grid.z, block.x, block.y, block.z},
          launch.dynamic_shared_bytes};
}

bool LaunchTimer::knows(const sim::Launch& launch) const {
  const auto found = histories_.find(key_of(launch));
  return found != histories_.end() && found->second.prediction;
}

bool LaunchTimer::wants_activity(const Operation& operation, const sim::Launch& launch) {
  const auto& task = std::get<KernelTask>(operation.task);
  // A family of grids has a profile for each of them, but no estimate as a whole.
  if (task.kernel.needs().calls_runtime) return settings_.print_profile;
  if (!settings_.print_profile && !clock_.is_timed(operation)) return false;

  if (histories_.size() >= most_histories) histories_.clear();
  History& history = histories_[key_of(launch)];
  const auto arguments = hash_of(task);
  const bool has_same_arguments = std::exchange(history.arguments, arguments) == arguments;
  const bool is_in_same_interval =
      std::exchange(history.interval, clock_.interval()) == clock_.interval();
  if (!history.prediction) return true;
  if (has_same_arguments && is_in_same_interval) return false;
  return ++history.fresh_launches < launches_always_estimated ||
         std::has_single_bit(history.fresh_launches);
}

estimate::Prediction LaunchTimer::predict_afresh(LoadedKernel kernel, const sim::Launch& launch,
                                                 const sim::Activity& activity) {
  const binary::Gpu& gpu = *settings_.gpu;
  const MachineKernel& machine = machine_kernels_.of(kernel, gpu);
  if (machine.resources && !kernel.registers_known) {
    kernel.registers = machine.resources->registers;
    kernel.local_bytes = machine.resources->local_bytes;
  }
  const int blocks = blocks_per_multiprocessor(gpu, kernel, static_cast<int>(launch.block.count()),
                                               launch.dynamic_shared_bytes);
  const estimate::LaunchShape shape{
      .grid = launch.grid,
      .block = launch.block,
      .blocks_per_sm = std::max(blocks, 1),
      .registers = kernel.registers,
      .shared_bytes = kernel.needs().padded_shared_bytes + launch.dynamic_shared_bytes,
      .local_bytes = kernel.local_bytes};
  return estimate::predict(activity, machine.code, shape, estimate::Rates::of(gpu));
}

std::optional<estimate::Prediction> LaunchTimer::predict(const LoadedKernel& kernel,
                                                         const sim::Launch& launch,
                                                         const sim::LaunchResult& result) {
  const double instructions = static_cast<double>(result.warp_instructions);
  if (result.activity && result.activity->blocks_run > 0 && result.fault == sim::Fault::none) {
    History& history = histories_[key_of(launch)];
    // A launch that is replayed has the very activity of the recorded one.
    if (history.activity.lock() != result.activity) {
      history.activity = result.activity;
      history.warp_instructions = instructions;
      history.prediction = predict_afresh(kernel, launch, *result.activity);
    }
    return history.prediction;
  }
  if (histories_.empty() || !knows(launch)) return std::nullopt;
  const History& history = histories_.at(key_of(launch));
  if (launch.sampling) return history.prediction;
  return scaled(*history.prediction, instructions / history.warp_instructions,
                estimate::Rates::of(*settings_.gpu));
}

estimate::GpuTime LaunchTimer::rough_time(const sim::LaunchResult& result) const {
  const estimate::Rates rates = estimate::Rates::of(*settings_.gpu);
  estimate::GpuTime time = estimate::ideal_time(static_cast<double>(result.warp_instructions),
                                                static_cast<double>(result.global_bytes), rates);
  // The next kernel must not find %clock64 behind what this one has read.
  time.seconds = std::max(
      time.seconds, rates.launch_gap_seconds + double(result.longest_block_cycles) / rates.hertz());
  return time;
}

}  // namespace course::device
