/// \file
/// Notes two events that are placed so that the time between them leaves out the work.
#pragma once

#include "device/base/report.hpp"
#include "device/streams/streams.hpp"

#include <cstdint>
#include <deque>
#include <map>
#include <optional>

namespace course::device {

class EventTiming {
 public:
  EventTiming(const Queue& queue, Report& report) : queue_(queue), report_(report) {}

  void call_begins() { ++calls_; }
  void queued(const Queue::Pointer& operation, const Stream& stream);
  void waited() { has_recorded_since_wait_ = false; }
  /// For an event that takes the time. `host_was_busy` is about the time since the last call.
  void recorded(EventHandle event, const Operation& record, const Stream& stream,
                bool host_was_busy);
  void destroyed(EventHandle event) { marks_.erase(event); }
  /// The call at `site` has measured the time between these records of two events.
  void measured(EventHandle start, OperationId start_record, EventHandle end,
                OperationId end_record, const CallSite& site);

  /// Whether the last call recorded an event that takes the time.
  [[nodiscard]] bool has_just_recorded() const { return calls_ == last_record_call_; }

 private:
  /// The newest of some pieces of work that were queued one after another in the same stream.
  struct Run {
    Queue::Pointer work;
    unsigned long long stream = 0;
    StreamKind stream_kind = StreamKind::legacy;
    bool follows_a_record = false;
  };
  /// What was known as an event was recorded.
  struct Mark {
    OperationId record = 0;
    CallSite site;
    unsigned long long stream = 0;
    std::uint64_t call = 0;
    bool follows_host_work = false;
    OperationId last_work = 0;
    CallSite last_work_site;
    OperationId last_awaited_work = 0;  ///< The newest that the record may have to wait for
    /// A kernel that no event before it times, and that was queued just before or just after.
    std::optional<CallSite> kernel_before, kernel_after;
  };

  void note_empty_pair(const Mark& start, const Mark& end, const CallSite& site);

  const Queue& queue_;
  Report& report_;
  std::deque<Run> runs_;
  std::map<EventHandle, Mark> marks_;
  std::uint64_t calls_ = 0, last_record_call_ = 0;
  EventHandle last_recorded_ = nullptr;
  bool has_recorded_since_wait_ = false;
  /// Work up to this may come before any stream's later work, through an event or otherwise.
  OperationId last_joined_work_ = 0;
};

}  // namespace course::device
