#include "device/execution/oversized.hpp"

#include "device/base/report.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace course::device {

void OversizedLaunches::watch(sim::Launch& launch) const {
  if (launch.grid.count() > sim::max_threads_in_launch / launch.block.count()) throw TooSlow{};
  if (seconds_allowed_ == 0) return;
  launch.on_progress = [this, began = Clock::now(), blocks = double(launch.grid.count()),
                        tell = std::move(launch.on_progress)](std::uint64_t finished) {
    // The rest of the time is for the sample, and for the launches that follow.
    constexpr double share_of_limit = 0.8;
    using Seconds = std::chrono::duration<double>;
    if (finished > 0) {
      const Seconds end = began - run_began_ + (Clock::now() - began) * (blocks / double(finished));
      if (end.count() > share_of_limit * seconds_allowed_ && 2 * double(finished) < blocks)
        throw TooSlow{};
    }
    if (tell) tell(finished);
  };
}

void OversizedLaunches::begin_sampling(const Operation& operation) {
  first_ = fmt::format("all {} of {}{}",
                       support::counted(std::get<KernelTask>(operation.task).grid.count(), "block"),
                       describe(operation.task), at(operation.site.location()));
}

sim::Sampling OversizedLaunches::sampling(bool is_known) {
  return {.blocks = is_known ? 0U : 128U,
          .steps_in_block = 400'000'000,
          .steps_in_launch = 20'000'000,
          .follows_missing_data = true};
}

bool OversizedLaunches::would_show_results(const Operation& operation) const {
  if (!is_sampling()) return false;
  if (const auto* copy = std::get_if<CopyTask>(&operation.task);
      copy != nullptr && !copy->from.on_host() && copy->to.on_host())
    return true;
  return std::holds_alternative<RoutineTask>(operation.task) ||
         operation.may_use_any_host_visible ||
         std::ranges::any_of(operation.host_visible, &Access::write);
}

std::string OversizedLaunches::what_is_missing() const {
  return fmt::format(
      "{} in the time allowed (see --timeout). The estimates from there on are from samples of "
      "blocks, and the program's results are not known",
      first_.value());
}

}  // namespace course::device
