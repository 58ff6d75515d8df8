/// \file
/// A function that can stop halfway and be continued later, by any thread.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace course::device {

/// The function has a thread of its own, but runs only while a caller waits in resume(). So it may
/// use whatever that caller has locked. It must be run to its end.
class Coroutine {
 public:
  explicit Coroutine(std::function<void()> body) : body_(std::move(body)) {}

  /// Runs the function until it yields or ends, and throws what it throws. True if it has ended.
  bool resume();
  /// For the function to call. Returns at the next resume().
  void yield();

 private:
  enum class Turn { caller, body, ended };

  void run_body();

  std::function<void()> body_;
  std::exception_ptr exception_;
  std::mutex mutex_;
  std::condition_variable turn_changed_;
  Turn turn_ = Turn::caller;
  std::jthread thread_;
};

}  // namespace course::device
