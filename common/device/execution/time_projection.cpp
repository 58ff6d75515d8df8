#include "device/execution/time_projection.hpp"

#include "device/base/report.hpp"
#include "views/progress.hpp"

#include <algorithm>
#include <set>

namespace course::device {
namespace {

constexpr double seconds_between_projections = 0.9;
/// A projection must exceed the limit by this factor, twice in a row, before it is believed.
constexpr double margin = 1.2;
/// A kernel that has been simulated this often with no replay is not expected to get one.
constexpr unsigned launches_until_replay = 4;

const KernelTask& task_of(const Operation& kernel) { return std::get<KernelTask>(kernel.task); }

double threads_of(const KernelTask& task) {
  return static_cast<double>(task.grid.count()) * static_cast<double>(task.block.count());
}

}  // namespace

void TimeProjection::note_running(const Operation& kernel, const Queue& queue, double started_at) {
  const model::Progress progress = meter_.read();
  // The blocks of child grids can make the count of finished ones exceed the launch's own.
  if (progress.finished_blocks == 0 || progress.finished_blocks > progress.blocks ||
      progress.waiting_for_host)
    return;
  const double so_far = meter_.seconds() - started_at;
  const double in_all =
      so_far * static_cast<double>(progress.blocks) / static_cast<double>(progress.finished_blocks);
  const KernelTask& task = task_of(kernel);
  paces_[task.kernel.code].seconds_per_thread = in_all / threads_of(task);
  project(kernel, in_all - so_far, queue);
}

void TimeProjection::note_finished(const Operation& kernel, const Queue& queue, double started_at,
                                   bool was_replayed) {
  const KernelTask& task = task_of(kernel);
  Pace& pace = paces_[task.kernel.code];
  pace.simulated_in_a_row = was_replayed ? 0 : pace.simulated_in_a_row + 1;
  // The clock is too coarse to time one short launch, so this is a moving average.
  const double weight = 1.0 / std::clamp(pace.simulated_in_a_row, 1U, 64U);
  const double measured = (meter_.seconds() - started_at) / threads_of(task);
  pace.seconds_per_thread += weight * (measured - pace.seconds_per_thread);
  project(kernel, 0, queue);
}

double TimeProjection::seconds_queued(const Operation& current, const Queue& queue) const {
  double seconds = 0;
  std::set<std::size_t> counted{hash_of(task_of(current))};
  for (const auto& [id, operation] : queue.unfinished()) {
    const auto* task = std::get_if<KernelTask>(&operation->task);
    const auto pace = task != nullptr ? paces_.find(task->kernel.code) : paces_.end();
    if (pace == paces_.end() || id == current.id) continue;
    const bool is_repeat = !counted.insert(hash_of(*task)).second;
    const bool may_be_replayed = settings_.replays && task->kernel.code->is_pure &&
                                 pace->second.simulated_in_a_row < launches_until_replay;
    if (!is_repeat || !may_be_replayed)
      seconds += pace->second.seconds_per_thread * threads_of(*task);
  }
  return seconds;
}

void TimeProjection::project(const Operation& current, double seconds_left_of_current,
                             const Queue& queue) {
  const double now = meter_.seconds();
  if (now - last_projected_at_ < seconds_between_projections) return;
  last_projected_at_ = now;
  const double left = seconds_left_of_current + seconds_queued(current, queue);
  meter_.set_projected_seconds(now + left);

  const double allowed = settings_.time_allowed;
  const bool is_too_long = allowed > 0 && now + left > margin * allowed;
  if (!std::exchange(was_too_long_, is_too_long) || !is_too_long) return;
  if (settings_.quiet || std::exchange(has_warned_, true)) return;
  Report::print("\n" +
                views::describe_projection(describe(current.task) + at(current.site.location()),
                                           now + left, allowed) +
                "\n");
}

}  // namespace course::device
