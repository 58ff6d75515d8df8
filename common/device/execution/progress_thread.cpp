#include "device/execution/progress_thread.hpp"

#include "device/execution/exceptions.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

namespace course::device {

void ProgressThread::start() {
  if (std::exchange(process_, getpid()) == getpid()) return;
  std::thread([this] {
    sigset_t stop_requests;
    sigemptyset(&stop_requests);
    sigaddset(&stop_requests, SIGTERM);
    sigaddset(&stop_requests, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stop_requests, nullptr);
    while (true) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      const std::unique_lock lock(lock_, std::try_to_lock);
      if (lock) without_exceptions(kernels_, report_, [this] { step(); });
    }
  }).detach();
}

void ProgressThread::step() {
  using namespace std::chrono_literals;

  const auto idle = Clock::now() - last_call_;
  const unsigned rereads = watch_.rereads();

  std::vector<OperationId> wanted;
  bool writes_unwatched_bytes = false;
  for (const auto& operation : queue_.operations()) {
    if (operation->state != Operation::State::queued) continue;
    if (std::holds_alternative<HostTask>(operation->task)) wanted.push_back(operation->id);
    writes_unwatched_bytes |=
        std::ranges::any_of(operation->host_visible, [](const Access& access) {
          return access.write && access.allocation->kind == sim::MemoryKind::registered;
        });
  }
  // A program is taken to poll only once it has reread the same bytes for a while. A loop that
  // merely happens to read one value many times soon ends.
  if (rereads < 2) last_seen_at_work_ = Clock::now();
  const auto rereading = std::min(idle, Clock::now() - last_seen_at_work_);
  const bool polls = rereads >= PageWatch::max_rereads
                         ? rereading > (woke_program_before_ ? 0ms : 200ms)
                         : rereading > 500ms;
  if (polls || (writes_unwatched_bytes && idle > 3s)) {
    watch_.lift();
    watch_.take();  // polling is how this program waits, so these touches are no mistake
    wanted = queue_.unwaited();
  } else if (!hurried_ && idle < (woke_program_before_ ? 2ms : 300ms)) {
    return;
  }
  if (wanted.empty()) return;
  woke_program_before_ = woke_program_before_ || !hurried_;
  hurried_ = false;
  host_access_.collect_touches(queue_);
  queue_.wait_for(wanted);
  host_access_.watch_unwaited_memory(queue_);
}

}  // namespace course::device
