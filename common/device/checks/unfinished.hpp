/// \file
/// Finds results that a program wanted and never got, because it did not wait for them.
#pragma once

#include "device/base/handles.hpp"
#include "device/base/report.hpp"
#include "device/host/call_site.hpp"
#include "device/streams/queue.hpp"

#include <map>
#include <utility>

namespace course::device {

/// The calls of cudaEventElapsedTime that came too early. A program may ask again until it gets a
/// time, and then it has made no mistake.
class UnmeasuredTimes {
 public:
  void note(EventHandle start, EventHandle end, const CallSite& site, bool measured);
  /// Reports each pair of events that never gave a time.
  void report_to(Report& report) const;

 private:
  struct Attempt {
    CallSite site;
    bool measured = false;
  };
  std::map<std::pair<EventHandle, EventHandle>, Attempt> attempts_;
};

/// Reports the kernels whose printf has not appeared by the program's end.
void report_lost_output(const Queue& queue, Report& report);

}  // namespace course::device
