/// \file
/// Where a thread has read the host's clocks since its last call of the device, and whether it has
/// been busy. stand_in/clock_calls.cpp reports the reads.
#pragma once

#include "device/host/call_site.hpp"

#include <array>
#include <cstddef>
#include <cstdint>

namespace course::device {

/// What the calling thread has done so far. Neither count grows while it waits for a core.
struct HostEffort {
  std::int64_t processor_ns = 0;
  long sleeps = 0;

  static HostEffort now();
  /// Whether the thread has slept since `earlier`, or computed for longer than a few prints take.
  [[nodiscard]] bool is_much_more_than(const HostEffort& earlier) const;
};

struct ClockReads {
  std::array<CallSite, 8> sites;
  std::size_t count = 0;  ///< May be more than `sites` holds
  HostEffort at_first;
  HostEffort after_last_call;  ///< Kept up to date only while some check wants it
};

/// Until this is called, reads cost nothing and are not logged.
void start_logging_clock_reads();
/// `caller` is the code that reads the clock. Takes no lock, and works in a signal handler.
void log_clock_read(const void* caller);
/// The calling thread's log. Whoever has dealt with it sets `count` to 0.
ClockReads& clock_reads();

}  // namespace course::device
