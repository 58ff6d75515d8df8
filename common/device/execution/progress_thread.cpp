#include "device/execution/progress_thread.hpp"

#include "device/execution/exceptions.hpp"

#include <unistd.h>

#include <algorithm>
#include <future>
#include <thread>

namespace course::device {

void ProgressThread::start() {
  if (std::exchange(process_, getpid()) == getpid()) return;
  std::promise<void> is_passive;
  const std::future<void> has_started = is_passive.get_future();
  std::thread([this, is_passive = std::move(is_passive)]() mutable {
    ignore_stop_requests();
    threads_.set_passive(true);
    is_passive.set_value();
    while (true) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      const std::unique_lock lock(lock_, std::try_to_lock);
      if (lock) without_exceptions(kernels_, report_, [this] { step(); });
      threads_.set_passive(true);
    }
  }).detach();
  // Until then it would be taken for a thread of the program, which may signal to a kernel.
  has_started.wait();
}

void ProgressThread::step() {
  using namespace std::chrono_literals;

  const auto idle = Clock::now() - last_call_;
  const unsigned rereads = watch_.rereads();

  std::vector<OperationId> wanted;
  for (const auto& [id, operation] : queue_.unfinished()) {
    // Nothing is watched while a kernel is suspended, so there is no telling whether it is wanted.
    if (operation->state == Operation::State::suspended) return finish({id});
    if (operation->state == Operation::State::queued &&
        std::holds_alternative<HostTask>(operation->task)) {
      wanted.push_back(id);
    }
  }
  // A program is taken to poll only once it has reread the same bytes for a while. A loop that
  // merely happens to read one value many times soon ends.
  if (rereads < 2) last_seen_at_work_ = Clock::now();
  const auto rereading = std::min(idle, Clock::now() - last_seen_at_work_);
  const bool polls = rereads >= PageWatch::max_rereads
                         ? rereading > (woke_program_before_ ? 0ms : 200ms)
                         : rereading > 500ms;
  if (polls || (watch_.misses_reads_of_edges() && idle > 3s)) {
    host_access_
        .excuse_touches();  // polling is how this program waits, so these touches are no mistake
    wanted = queue_.unwaited();
  } else if (!hurried_ && idle < (woke_program_before_ ? 2ms : 300ms)) {
    return;
  }
  if (wanted.empty()) return;
  woke_program_before_ = woke_program_before_ || !hurried_;
  hurried_ = false;
  finish(wanted);
}

void ProgressThread::finish(const std::vector<OperationId>& wanted) {
  host_access_.collect_touches(queue_);
  queue_.wait_for(wanted);
  executor_.return_to_program();
}

}  // namespace course::device
