/// \file
/// Calls that make, record, wait for and time events.
#pragma once

#include "device/calls/api_call.hpp"

#include <vector>

namespace course::device {

/// `variable` is where the program will keep the handle, which the leak check wants to know.
EventHandle create_event(ApiCall& call, bool timed, const void* variable);
void destroy_event(ApiCall& call, EventHandle handle);

/// In a capture, an event becomes an edge of the graph. An `external` one becomes a node, which
/// records or waits for the real event each time that the graph runs.
void record_event(ApiCall& call, EventHandle handle, Stream& stream, bool external);
void wait_for_event(ApiCall& call, Stream& stream, EventHandle handle, bool external);

/// What the host must wait for, or ask about, to know that an event has happened.
std::vector<OperationId> work_before_event(ApiCall& call, EventHandle event);
/// Stores the time between two events if both have happened. If not, the call is not ready.
void measure_between(ApiCall& call, float* milliseconds, EventHandle start_handle,
                     EventHandle end_handle);

}  // namespace course::device
