/// \file
/// Launches of executable graphs.
#pragma once

#include "device/calls/api_call.hpp"

namespace course::device {

/// Queues one operation for each node, after the work that is already in the stream.
void launch_graph(ApiCall& call, ExecutableGraphHandle handle, StreamHandle stream_handle);

}  // namespace course::device
