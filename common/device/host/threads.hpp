/// \file
/// Whether any of the program's threads can still do something, such as set a kernel's flag.
#pragma once

#include <mutex>
#include <set>

namespace course::device {

/// For the simulator's own threads, so that SIGTERM and SIGINT go to one that can say where the
/// program is.
void ignore_stop_requests();

class HostThreads {
 public:
  /// Says whether the calling thread is busy with the simulator's own waiting, in which it runs
  /// none of the program's code. Returns what was said before.
  bool set_passive(bool passive);

  enum class Others {
    none,     ///< The process has only passive threads, besides the calling one
    blocked,  ///< Each waits, with no time limit, for a lock or for another thread
    active,
  };
  [[nodiscard]] Others others() const;

 private:
  mutable std::mutex mutex_;
  std::set<int> passive_;  ///< The ids of those threads
};

}  // namespace course::device
