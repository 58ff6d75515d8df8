#include "device/checks/unfinished.hpp"

namespace course::device {

void UnmeasuredTimes::note(EventHandle start, EventHandle end, const CallSite& site,
                           bool measured) {
  Attempt& attempt = attempts_.try_emplace({start, end}, site).first->second;
  attempt.measured = attempt.measured || measured;
}

void UnmeasuredTimes::report_to(Report& report) const {
  for (const auto& [events, attempt] : attempts_) {
    if (attempt.measured) continue;
    report.add(
        {sim::FindingKind::missing_wait,
         "cudaEventElapsedTime never gave a time, since the program did not wait for the events",
         {attempt.site.location()},
         "cudaEventRecord only queues the event. Until the GPU reaches it, this call returns "
         "cudaErrorNotReady and leaves the time unset.",
         "Call cudaEventSynchronize on the end event first."});
  }
}

void report_lost_output(const Queue& queue, Report& report) {
  for (const auto& [id, operation] : queue.operations()) {
    if (operation->output.empty()) continue;
    report.add({sim::FindingKind::missing_wait,
                "the program ended without waiting for " + describe(operation->task) +
                    ", so what that prints is lost",
                {operation->site.location()},
                "A launch returns at once, and a kernel's printf appears at the next wait.",
                "Call cudaDeviceSynchronize before the program ends."});
  }
}

}  // namespace course::device
