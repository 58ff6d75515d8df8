/// @file
/// A one-byte lock for sections of a few nanoseconds.
#pragma once

#include <atomic>
#include <thread>

namespace course::sim {

/// Holds `flag` for its lifetime, unless it is told that there is no other core to keep out.
class SpinLock {
 public:
  SpinLock(bool& flag, bool needed) : flag_(needed ? &flag : nullptr) {
    if (!needed) return;
    const std::atomic_ref held(flag);
    for (int spins = 0; held.exchange(true, std::memory_order_acquire);) {
      while (held.load(std::memory_order_relaxed)) {
        if (++spins > 2000) std::this_thread::yield();
      }
    }
  }
  ~SpinLock() {
    if (flag_ != nullptr) std::atomic_ref(*flag_).store(false, std::memory_order_release);
  }
  SpinLock(const SpinLock&) = delete;
  SpinLock& operator=(const SpinLock&) = delete;

 private:
  bool* flag_;
};

}  // namespace course::sim
