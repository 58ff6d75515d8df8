/// \file
/// Calls about streams and events whose flags the runtime and the driver number alike.
#pragma once

#include "device/calls/api_call.hpp"

namespace course::device {

inline constexpr int least_priority = 0, greatest_priority = -5;

void create_stream_with_flags(ApiCall& call, StreamHandle* stream, unsigned flags, int priority);
unsigned stream_flags(ApiCall& call, StreamHandle handle);
/// The stream, for a question that it does not answer while it is being captured.
Stream& uncaptured_stream(ApiCall& call, StreamHandle handle);

/// Queues a callback of the old kind, which cannot be captured.
void queue_callback(ApiCall& call, StreamHandle handle, HostTask task);
/// The error of a kernel that has failed, which a stream's callback is told.
Error sticky_error(Device& device);

void create_event_with_flags(ApiCall& call, EventHandle* event, unsigned flags);
void record_event_with_flags(ApiCall& call, EventHandle event, StreamHandle handle, unsigned flags);
void wait_for_event_with_flags(ApiCall& call, StreamHandle handle, EventHandle event,
                               unsigned flags);

}  // namespace course::device
