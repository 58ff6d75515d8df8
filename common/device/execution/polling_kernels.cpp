#include "device/execution/polling_kernels.hpp"

namespace course::device {

using namespace std::chrono_literals;

void PollingKernels::run(Operation& kernel, const Queue& queue, bool want_footprint,
                         UnderWay* under_way) {
  // Only the finding for a deadlock names this work, so it is not looked for until then.
  std::vector<const Operation*> beside;
  const double started_at = meter_.seconds();
  const std::uint64_t replays_before = kernels_.cache.replays();
  kernels_.complete_launch = [&](sim::Launch& launch) {
    meter_.note_started_launch(launch.grid.count());
    launch.on_blocks_finished = [this](std::uint64_t blocks) {
      meter_.note_finished_blocks(blocks);
    };
    launch.on_progress = [&, print_note = std::move(launch.on_progress)](std::uint64_t blocks) {
      if (print_note) print_note(blocks);
      projection_.note_running(kernel, queue, started_at);
    };
    launch.on_polling = [&](bool stuck) {
      if (under_way != nullptr && yield_to_host(*under_way, stuck)) return true;
      if (stuck) beside = queue.queued_beside(kernel);
      return false;
    };
  };
  kernels_.run(kernel, beside, want_footprint);
  kernels_.complete_launch = nullptr;
  meter_.note_finished_launch();
  // A kernel that has waited for the host says nothing of how long the next one will take.
  if (under_way == nullptr || !under_way->has_yielded)
    projection_.note_finished(kernel, queue, started_at,
                              kernels_.cache.replays() != replays_before);
}

bool PollingKernels::yield_to_host(UnderWay& under_way, bool stuck) {
  if (kernels_.stop.requested) return true;  // the launch is about to end, and says where it was
  // A kernel that is not stuck may just be busy, with volatile loads.
  const bool yields =
      stuck ? !under_way.last_chance
            : Clock::now() - under_way.resumed_at > (under_way.has_yielded ? 2ms : 500ms);
  if (!yields) return false;
  under_way.has_yielded = true;
  meter_.set_waiting_for_host(true);
  under_way.coroutine->yield();
  return true;
}

bool PollingKernels::start(Operation& kernel, const Queue& queue, bool want_footprint) {
  if (!kernel.may_wait_for_host) {
    run(kernel, queue, want_footprint, nullptr);
    return true;
  }
  UnderWay& under_way = under_way_[kernel.id];
  under_way.kernel = &kernel;
  under_way.coroutine.emplace([this, &kernel, &queue, &under_way, want_footprint] {
    ignore_stop_requests();
    threads_.set_passive(true);
    run(kernel, queue, want_footprint, &under_way);
    threads_.set_passive(false);
  });
  return resume(kernel, false);
}

bool PollingKernels::resume(const Operation& kernel, bool last_chance) {
  UnderWay& under_way = under_way_.at(kernel.id);
  under_way.last_chance = last_chance;
  do {
    under_way.resumed_at = Clock::now();
    kernels_.stop.kernel_running = true;
    const bool has_ended = under_way.coroutine->resume();
    kernels_.stop.kernel_running = false;
    if (has_ended) {
      under_way_.erase(kernel.id);
      meter_.set_waiting_for_host(!under_way_.empty());
      blocked_looks_ = 0;
      return true;
    }
  } while (kernels_.stop.requested);
  return false;
}

// A thread that is blocked now may be about to wake, so one look is not enough.
bool PollingKernels::pause_for_host() {
  constexpr unsigned looks_needed = 20;
  threads_.set_passive(true);  // until this thread returns to the program
  lock_.unlock();
  std::this_thread::sleep_for(100us);
  const HostThreads::Others others = threads_.others();
  lock_.lock();

  if (others == HostThreads::Others::active) {
    blocked_looks_ = 0;
  } else if (blocked_looks_++ == 0) {
    blocked_since_ = Clock::now();
  }
  return blocked_looks_ < looks_needed || Clock::now() - blocked_since_ < 200ms;
}

}  // namespace course::device
