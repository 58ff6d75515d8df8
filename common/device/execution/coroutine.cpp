#include "device/execution/coroutine.hpp"

namespace course::device {

void Coroutine::run_body() {
  try {
    body_();
  } catch (...) {
    exception_ = std::current_exception();
  }
  const std::lock_guard lock(mutex_);
  turn_ = Turn::ended;
  turn_changed_.notify_all();
}

bool Coroutine::resume() {
  std::unique_lock lock(mutex_);
  turn_ = Turn::body;
  if (!thread_.joinable()) thread_ = std::jthread([this] { run_body(); });
  turn_changed_.notify_all();
  turn_changed_.wait(lock, [&] { return turn_ != Turn::body; });
  if (exception_) std::rethrow_exception(exception_);
  return turn_ == Turn::ended;
}

void Coroutine::yield() {
  std::unique_lock lock(mutex_);
  turn_ = Turn::caller;
  turn_changed_.notify_all();
  turn_changed_.wait(lock, [&] { return turn_ == Turn::body; });
}

}  // namespace course::device
