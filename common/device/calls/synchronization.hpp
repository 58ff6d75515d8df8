/// \file
/// Calls that make and wait for streams, and the one that waits for a whole context.
#pragma once

#include "device/calls/api_call.hpp"

#include <vector>

namespace course::device {

/// `variable` is where the program will keep the handle, which the leak check wants to know.
StreamHandle create_stream(ApiCall& call, StreamKind kind, int priority, const void* variable);
void destroy_stream(ApiCall& call, StreamHandle handle);
/// What the host must wait for, or ask about, to know that a stream is idle.
std::vector<OperationId> work_in_stream(ApiCall& call, StreamHandle handle);

void synchronize_device(ApiCall& call);

}  // namespace course::device
