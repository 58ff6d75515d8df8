// Events.
#include "cudart/api/arguments.hpp"
#include "cudart/core/runtime.hpp"

using namespace course;
using namespace course::cudart;

namespace {

Event& traced_event(cudaEvent_t handle) {
  traced_call().event = handle;
  return runtime().streams.events[handle];
}

void create_event(cudaEvent_t* event, unsigned flags) {
  constexpr unsigned known = cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
  require((flags & ~known) == 0, "The flags are not valid.");
  require(event != nullptr, "The place for the new event is null.");
  traced_call().event = *event = runtime().streams.events.add(std::make_shared<Event>(flags));
  runtime().handle_origins[*event] = {"Event", event, this_call().site};
}

/// An event of the world outside a capture becomes a node of its graph.
void capture_external_event(Stream& stream, cudaGraphNodeType type, Work work, cudaEvent_t event) {
  Streams::capture_node(
      stream, {.type = type, .task = Marker{work}, .site = this_call().site, .event = event});
}

void record_event(cudaEvent_t handle, cudaStream_t stream_handle, unsigned flags) {
  Streams& streams = runtime().streams;
  Event& event = traced_event(handle);
  Stream& stream = streams[stream_handle];
  require(flags <= cudaEventRecordExternal, "The flags are not valid.");
  if (!stream.capture) {
    event = {event.flags, streams.submit(stream, Marker{Work::record})};
  } else if (flags == cudaEventRecordExternal) {
    capture_external_event(stream, cudaGraphNodeTypeEventRecord, Work::record, handle);
  } else {
    event = {event.flags, nullptr, stream.capture, stream.capture_tail};
    traced_call().work = Work::record;
    traced_call().captured = true;
  }
}

std::vector<OperationId> work_before(const Event& event) {
  if (event.capture) {
    event.capture->invalidated = true;
    fail(event.capture->streams.empty() ? cudaErrorInvalidValue : cudaErrorCapturedEvent,
         "The event was recorded in a capture, so it stands for an edge of a graph, not a moment.",
         "Record it round cudaGraphLaunch, outside the capture.");
  }
  return {event.record ? event.record->id : 0};
}

std::vector<OperationId> work_to_await(cudaEvent_t event) {
  auto work = work_before(traced_event(event));
  runtime().streams.forbid_unsafe_call();
  return work;
}

void measure_between(float* milliseconds, cudaEvent_t start_handle, cudaEvent_t end_handle) {
  require(milliseconds != nullptr, "The place for the time is null.");
  const Event& start = traced_event(start_handle);
  const Event& end = runtime().streams.events[end_handle];
  traced_call().end_event = end_handle;
  const std::vector both{work_before(start)[0], work_before(end)[0]};
  if (!start.record || !end.record) {
    fail(cudaErrorInvalidResourceHandle,
         start.record ? "The end event has not been recorded."
                      : "The start event has not been recorded.",
         "Call cudaEventRecord for both events.");
  }
  require(((start.flags | end.flags) & cudaEventDisableTiming) == 0,
          "An event was created with cudaEventDisableTiming.", cudaErrorInvalidResourceHandle);
  const Queue::Pointer first = start.record, last = end.record;
  const bool ready = query(both);
  runtime().unmeasured_times.note(start_handle, end_handle, this_call().site, ready);
  if (!ready) return;
  traced_call().elapsed_ms = *milliseconds =
      static_cast<float>((last->end_us - first->end_us) / 1e3);
  runtime().report.note({model::DiagnosticKind::simulated_time,
                         "Event times are simulated. They say nothing about speed on a real GPU."});
}

}  // namespace

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return api(__func__, [&] { create_event(event, cudaEventDefault); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api(__func__, [&] { create_event(event, flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api(__func__, [&] {
    traced_call().event = event;
    runtime().streams.events.remove(event);
    runtime().handle_origins.erase(event);
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return api(__func__, [&] { record_event(event, stream, cudaEventRecordDefault); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return api(__func__, [&] { record_event(event, stream, flags); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return api(__func__, [&] { query(work_to_await(event)); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api(__func__, [&] { block_on(work_to_await(event)); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return api(__func__, [&] { measure_between(milliseconds, start, end); });
}

#if CUDART_VERSION < 13000
cudaError_t cudaEventElapsedTime_v2(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return cudaEventElapsedTime(milliseconds, start, end);
}
#endif

cudaError_t cudaStreamWaitEvent(cudaStream_t stream_handle, cudaEvent_t handle, unsigned flags) {
  return api(__func__, [&] {
    Streams& streams = runtime().streams;
    Stream& stream = streams[stream_handle];
    const Event& event = traced_event(handle);
    require(flags <= cudaEventWaitExternal, "The flags are not valid.");
    traced_call().work = Work::wait;
    if (stream.capture && flags == cudaEventWaitExternal) {
      capture_external_event(stream, cudaGraphNodeTypeWaitEvent, Work::wait, handle);
    } else if (event.capture) {
      Streams::join_capture(stream, event);
    } else if (!stream.capture) {
      streams.submit(stream, Marker{Work::wait}, work_before(event));
    } else if (event.record) {
      stream.capture->invalidated = true;
      fail(cudaErrorStreamCaptureIsolation, "The event was recorded outside the capture.",
           "Wait for it before the capture begins, or pass cudaEventWaitExternal.");
    }
  });
}
