#include "device/calls/events.hpp"

#include <fmt/format.h>

namespace course::device {
namespace {

std::vector<OperationId> work_before(const Event& event) {
  if (event.capture) {
    event.capture->invalidated = true;
    fail(event.capture->streams.empty() ? Error::invalid_value : Error::captured_event,
         "The event was recorded in a capture, so it stands for an edge of a graph, not a moment.",
         "Record it round cudaGraphLaunch, outside the capture.");
  }
  return {event.record ? event.record->id : 0};
}

}  // namespace

EventHandle create_event(ApiCall& call, bool timed, const void* variable) {
  EventHandle handle = call.device.streams.events.add(std::make_shared<Event>(timed));
  call.entry().event = handle;
  call.created(handle, {"Event", variable, call.site});
  return handle;
}

void destroy_event(ApiCall& call, EventHandle handle) {
  call.entry().event = handle;
  call.device.streams.events.remove(handle);
  call.destroyed(handle);
  call.device.event_timing.destroyed(handle);
}

void record_event(ApiCall& call, EventHandle handle, Stream& stream, bool external) {
  Event& event = call.event(handle);
  require(!external || stream.capture,
          "The external flag is only for a stream that is being captured.", Error::illegal_state);
  if (event.timed && (!stream.capture || external)) call.device.clock.begin_timing();
  if (!stream.capture) {
    const bool host_was_busy =
        event.timed && HostEffort::now().is_much_more_than(clock_reads().after_last_call);
    event = {event.timed, call.submit(stream, Marker{Work::record})};
    if (!event.timed) return;
    call.device.event_timing.recorded(handle, *event.record, stream, host_was_busy);
    call.device.host_timing.recorded_time();
  } else if (external) {
    call.device.streams.capture_node(call, stream,
                                     event_node(NodeType::event_record, handle, call.site));
  } else {
    event = {event.timed, nullptr, stream.capture, stream.capture_tail};
    call.entry().work = Work::record;
    call.entry().captured = true;
  }
}

void wait_for_event(ApiCall& call, Stream& stream, EventHandle handle, bool external) {
  const Event& event = call.event(handle);
  require(!external || stream.capture,
          "The external flag is only for a stream that is being captured.", Error::illegal_state);
  call.entry().work = Work::wait;
  if (stream.capture && external) {
    call.device.streams.capture_node(call, stream,
                                     event_node(NodeType::wait_event, handle, call.site));
  } else if (event.capture) {
    Streams::join_capture(call, stream, event);
  } else if (!stream.capture) {
    call.submit(stream, Marker{Work::wait}, work_before(event));
  } else if (event.record) {
    stream.capture->invalidated = true;
    fail(Error::stream_capture_isolation, "The event was recorded outside the capture.",
         "Wait for it before the capture begins, or pass cudaEventWaitExternal.");
  }
}

std::vector<OperationId> work_before_event(ApiCall& call, EventHandle event) {
  auto work = work_before(call.event(event));
  call.device.streams.forbid_unsafe_call();
  return work;
}

void measure_between(ApiCall& call, float* milliseconds, EventHandle start_handle,
                     EventHandle end_handle) {
  require(milliseconds != nullptr, "The place for the time is null.",
          call.api.is_driver ? Error::invalid_resource_handle : Error::invalid_value);
  const Event& start = call.event(start_handle);
  const Event& end = call.device.streams.events[end_handle];
  call.entry().end_event = end_handle;
  call.device.leaks.used(end_handle);
  const std::vector both{work_before(start)[0], work_before(end)[0]};
  if (!start.record || !end.record) {
    fail(Error::invalid_resource_handle,
         start.record ? "The end event has not been recorded."
                      : "The start event has not been recorded.",
         "Call cudaEventRecord for both events.");
  }
  require(start.timed && end.timed, "An event was created with cudaEventDisableTiming.",
          Error::invalid_resource_handle);
  const Queue::Pointer first = start.record, last = end.record;
  const bool ready = call.query(both);
  call.device.unmeasured_times.note(start_handle, end_handle, call.site, ready);
  if (!ready) return;
  call.entry().elapsed_ms = *milliseconds =
      static_cast<float>((last->end_us - first->end_us) / 1e3);
  call.device.event_timing.measured(start_handle, first->id, end_handle, last->id, call.site);
  const binary::Gpu& gpu = *call.device.settings.gpu;
  call.device.report.note(
      {model::DiagnosticKind::simulated_time,
       fmt::format("Event times are simulated: they are estimates for the {}{}.", gpu.name,
                   estimate::Rates::of(gpu).is_measured
                       ? ""
                       : ", from published figures that have not been checked on one")});
}

}  // namespace course::device
