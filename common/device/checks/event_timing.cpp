#include "device/checks/event_timing.hpp"

#include <fmt/format.h>

namespace course::device {
namespace {

constexpr std::size_t max_runs_kept = 32;

/// The legacy default stream and the blocking streams wait for each other.
bool wait_for_each_other(StreamKind one, StreamKind other) {
  return (one == StreamKind::legacy || other == StreamKind::legacy) &&
         one != StreamKind::non_blocking && other != StreamKind::non_blocking;
}

bool is_kernel(const Operation& operation) { return runs_kernels(operation.task); }

}  // namespace

void EventTiming::queued(const Queue::Pointer& operation, const Stream& stream) {
  if (const auto* marker = std::get_if<Marker>(&operation->task)) {
    if (marker->work == Work::wait) last_joined_work_ = operation->id;
    if (marker->work != Work::other) return;
  }
  if (!runs_.empty() && runs_.back().stream == stream.id) runs_.pop_back();
  runs_.push_back({operation, stream.id, stream.kind, has_recorded_since_wait_});
  if (runs_.size() > max_runs_kept) {
    last_joined_work_ = std::max(last_joined_work_, runs_.front().work->id);
    runs_.pop_front();
  }
  const auto last = marks_.find(last_recorded_);
  if (is_kernel(*operation) && calls_ == last_record_call_ + 1 && last != marks_.end()) {
    last->second.kernel_after = operation->site;
  }
}

void EventTiming::recorded(EventHandle event, const Operation& record, const Stream& stream,
                           bool host_was_busy) {
  Mark mark{.record = record.id,
            .site = record.site,
            .stream = stream.id,
            .call = calls_,
            .follows_host_work = host_was_busy,
            .last_awaited_work = last_joined_work_};
  for (const Run& run : runs_) {
    if (run.stream == stream.id || queue_.has_waited_for(run.work->epoch()) ||
        wait_for_each_other(run.stream_kind, stream.kind)) {
      mark.last_awaited_work = std::max(mark.last_awaited_work, run.work->id);
    }
  }
  if (!runs_.empty()) {
    const Run& last = runs_.back();
    mark.last_work = last.work->id;
    mark.last_work_site = last.work->site;
    if (is_kernel(*last.work) && !queue_.has_waited_for(last.work->epoch()) &&
        !last.follows_a_record) {
      mark.kernel_before = last.work->site;
    }
  }
  // A record in the legacy stream orders the blocking streams with each other.
  if (stream.kind == StreamKind::legacy) last_joined_work_ = mark.last_awaited_work;
  marks_[event] = mark;
  last_recorded_ = event;
  last_record_call_ = calls_;
  has_recorded_since_wait_ = true;
}

void EventTiming::measured(EventHandle start_event, OperationId start_record, EventHandle end_event,
                           OperationId end_record, const CallSite& site) {
  if (!marks_.contains(start_event) || !marks_.contains(end_event)) return;
  const Mark& start = marks_.at(start_event);
  const Mark& end = marks_.at(end_event);
  if (start.record != start_record || end.record != end_record) return;  // a graph recorded them

  if (end.record < start.record) {
    if (start.stream != end.stream || start.last_work < end.record) return;
    report_.note({model::DiagnosticKind::timing,
                  "the time is negative, since the end event was recorded before the start event",
                  {site.location(), end.site.location(), start.site.location()},
                  "",
                  "Give cudaEventElapsedTime the earlier event first."});
  } else if (end.last_work < start.record) {
    if (end_event != last_recorded_ && end.kernel_after) return;  // a later event times that kernel
    note_empty_pair(start, end, site);
  } else if (end.last_awaited_work < start.record) {
    report_.note(
        {model::DiagnosticKind::timing,
         "the events do not time the work between them, which is in another stream",
         {end.site.location(), start.site.location(), end.last_work_site.location(),
          site.location()},
         fmt::format("An event marks a place in its own stream, and this one does not wait for the "
                     "work that was queued{}.",
                     at(end.last_work_site.location())),
         "Record both events in the stream that the work is in."});
  }
}

/// Programs also time host code or a call with events, and time nothing to learn what events cost.
void EventTiming::note_empty_pair(const Mark& start, const Mark& end, const CallSite& site) {
  const auto& kernel = end.kernel_after ? end.kernel_after : start.kernel_before;
  if (!kernel || end.call != start.call + 1 || end.follows_host_work) return;
  report_.note(
      {model::DiagnosticKind::timing,
       "there is no work between the two events that are timed",
       {end.site.location(), start.site.location(), kernel->location(), site.location()},
       fmt::format("The kernel{} is launched {} both are recorded, so their time leaves it out.",
                   at(kernel->location()), end.kernel_after ? "after" : "before"),
       "Record the start event, then launch the kernel, then record the end event."});
}

}  // namespace course::device
