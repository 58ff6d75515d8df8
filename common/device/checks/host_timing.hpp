/// \file
/// Notes a host clock that is stopped while the work that it should time may still be running.
#pragma once

#include "device/base/report.hpp"
#include "device/host/clock_reads.hpp"
#include "device/streams/queue.hpp"

#include <sys/types.h>

#include <map>
#include <memory>
#include <optional>
#include <string>

namespace course::device {

/// Which reads a program subtracts from which cannot be seen, so this goes by their order. A read
/// is suspect if it comes straight after work that was queued since the read before, with no wait.
/// It gets its note unless what follows shows another purpose: the program polls, or later reads
/// leave one over to pair with it or to time the work properly.
class HostTiming {
 public:
  HostTiming(const Queue& queue, Report& report) : queue_(queue), report_(report) {}

  // These are about the calling thread.
  /// Deals with the reads since its last call.
  void call_begins();
  void queued(const std::shared_ptr<const Operation>& operation);
  /// `for_own_work` says that the call had queued what it waited for, as cudaMemcpy does.
  void waited(bool for_own_work);
  /// It has asked whether work has ended, or what time two events measure.
  void polled();
  /// It has recorded an event that takes the time, so its clock is not what times the GPU.
  void recorded_time();
  /// Whether its next read could be suspect.
  [[nodiscard]] bool is_timing_work() const;
  void finish();

  void forget() { threads_.clear(); }

 private:
  struct Suspect {
    enum class Since { nothing, wait, more_work };

    CallSite start, stop;
    std::shared_ptr<const Operation> work;
    Since since = Since::nothing;
    unsigned later_reads = 0;
  };
  struct Thread {
    std::map<CallSite, std::size_t> order;  ///< Of the places where it has read a clock
    CallSite last_read;
    /// Of the work since that read, and since the last wait for any of it.
    std::shared_ptr<const Operation> first_work, last_work;
    std::optional<Suspect> suspect;
  };

  /// Null if the calling thread has never read a clock.
  Thread* current();
  void read(Thread& thread, const CallSite& site, bool follows_call);
  void settle(Thread& thread);

  const Queue& queue_;
  Report& report_;
  std::map<pid_t, Thread> threads_;
};

}  // namespace course::device
