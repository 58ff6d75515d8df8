#include "device/calls/stream_calls.hpp"

#include "device/calls/capture.hpp"
#include "device/calls/events.hpp"
#include "device/calls/synchronization.hpp"

#include <driver_types.h>

#include <algorithm>

namespace course::device {

void create_stream_with_flags(ApiCall& call, StreamHandle* stream, unsigned flags, int priority) {
  require(flags == cudaStreamDefault || flags == cudaStreamNonBlocking, "The flags are not valid.");
  require(stream != nullptr, "The place for the new stream is null.");
  const StreamKind kind =
      flags == cudaStreamDefault ? StreamKind::blocking : StreamKind::non_blocking;
  *stream =
      create_stream(call, kind, std::clamp(priority, greatest_priority, least_priority), stream);
}

unsigned stream_flags(ApiCall& call, StreamHandle handle) {
  call.device.streams.forbid_implicit_capture(call.stream(handle));
  const bool blocks = uncaptured_stream(call, handle).kind != StreamKind::non_blocking;
  return blocks ? cudaStreamDefault : cudaStreamNonBlocking;
}

Stream& uncaptured_stream(ApiCall& call, StreamHandle handle) {
  Stream& stream = call.stream(handle);
  forbid_capture_of(stream);
  return stream;
}

void queue_callback(ApiCall& call, StreamHandle handle, HostTask task) {
  Stream& stream = call.stream(handle);
  if (stream.capture) call.device.streams.forbid_waiting_for(stream);
  call.submit(stream, std::move(task));
}

Error sticky_error(Device& device) {
  Error error = Error::none;
  device.enter([&] {
    if (device.kernels.fault) error = device.kernels.fault->failure.code;
  });
  return error;
}

void create_event_with_flags(ApiCall& call, EventHandle* event, unsigned flags) {
  constexpr unsigned known = cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
  require((flags & ~known) == 0, "The flags are not valid.");
  require((flags & cudaEventInterprocess) == 0 || (flags & cudaEventDisableTiming) != 0,
          "cudaEventInterprocess needs cudaEventDisableTiming too.");
  require(event != nullptr, "The place for the new event is null.");
  *event = create_event(call, (flags & cudaEventDisableTiming) == 0, event);
}

void record_event_with_flags(ApiCall& call, EventHandle event, StreamHandle handle,
                             unsigned flags) {
  call.event(event);
  Stream& stream = call.stream(handle);
  require(flags <= cudaEventRecordExternal, "The flags are not valid.");
  const Contexts& contexts = call.device.contexts;
  require(contexts.owner_of(event) == contexts.entered(),
          "The event and the stream were created in different contexts.",
          Error::invalid_resource_handle);
  record_event(call, event, stream, flags == cudaEventRecordExternal);
}

void wait_for_event_with_flags(ApiCall& call, StreamHandle handle, EventHandle event,
                               unsigned flags) {
  Stream& stream = call.stream(handle);
  call.event(event);
  require(flags <= cudaEventWaitExternal, "The flags are not valid.");
  wait_for_event(call, stream, event, flags == cudaEventWaitExternal);
}

}  // namespace course::device
