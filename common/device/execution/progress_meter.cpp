#include "device/execution/progress_meter.hpp"

#include <algorithm>
#include <ctime>

namespace course::device {

std::int64_t ProgressMeter::now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
}

void ProgressMeter::note_started_launch(std::uint64_t blocks) {
  blocks_ = blocks;
  finished_blocks_ = 0;
}

void ProgressMeter::note_finished_launch() {
  ++finished_launches_;
  last_advance_ = now();
  blocks_ = finished_blocks_ = 0;
}

void ProgressMeter::note_finished_blocks(std::uint64_t blocks) {
  finished_blocks_.fetch_add(blocks, std::memory_order_relaxed);
  last_advance_.store(now(), std::memory_order_relaxed);
}

model::Progress ProgressMeter::read() const {
  const std::int64_t time = now();
  return {.launches = launches_,
          .finished_launches = finished_launches_,
          .blocks = blocks_,
          // The blocks of a kernel's children are counted too.
          .finished_blocks = std::min<std::uint64_t>(finished_blocks_, blocks_),
          .advancing = 3 * (time - last_advance_) <= time - start_,
          .waiting_for_host = waiting_for_host_,
          .projected_seconds = projected_seconds_};
}

}  // namespace course::device
