/// \file
/// Projects how long the queued launches will take, and says so early if that is too long.
#pragma once

#include "device/base/settings.hpp"
#include "device/execution/progress_meter.hpp"
#include "device/streams/queue.hpp"

#include <map>

namespace course::device {

/// It only ever prints, so a projection that is wrong stops no program.
class TimeProjection {
 public:
  TimeProjection(const Settings& settings, ProgressMeter& meter)
      : settings_(settings), meter_(meter) {}

  /// Call it now and then while a kernel runs. Times are in seconds, as ProgressMeter gives them.
  void note_running(const Operation& kernel, const Queue& queue, double started_at);
  void note_finished(const Operation& kernel, const Queue& queue, double started_at,
                     bool was_replayed);

 private:
  /// How fast the launches of one kernel have been.
  struct Pace {
    double seconds_per_thread = 0;
    unsigned simulated_in_a_row = 0;  ///< With no replay between them
  };

  /// The time that the launches behind `current` need. A kernel that has never run counts as none.
  [[nodiscard]] double seconds_queued(const Operation& current, const Queue& queue) const;
  void project(const Operation& current, double seconds_left_of_current, const Queue& queue);

  const Settings& settings_;
  ProgressMeter& meter_;
  std::map<const sim::Kernel*, Pace> paces_;
  double last_projected_at_ = 0;
  bool was_too_long_ = false, has_warned_ = false;
};

}  // namespace course::device
