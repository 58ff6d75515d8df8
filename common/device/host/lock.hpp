/// \file
/// The one lock that guards a device, and what a signal handler may ask about its own thread.
#pragma once

#include "device/host/call_site.hpp"

#include <mutex>

namespace course::device {

struct ThreadState {
  bool holds_lock = false;
  bool in_host_function = false;
  /// While the thread copies the program's pageable memory: the call that asked for the copy.
  const CallSite* copying_for = nullptr;
};
extern constinit thread_local ThreadState this_thread;

/// A mutex that keeps `this_thread.holds_lock` up to date.
class DeviceLock {
 public:
  void lock() {
    mutex_.lock();
    this_thread.holds_lock = true;
  }
  bool try_lock() { return this_thread.holds_lock = mutex_.try_lock(); }
  void unlock() {
    this_thread.holds_lock = false;
    mutex_.unlock();
  }

 private:
  std::mutex mutex_;
};

}  // namespace course::device
