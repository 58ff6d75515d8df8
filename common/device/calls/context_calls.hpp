/// \file
/// Calls that end a context.
#pragma once

#include "device/calls/api_call.hpp"

namespace course::device {

/// Waits for the context's work, and destroys all that was made in it. Memory from a pool stays.
void destroy_context(ApiCall& call, ContextHandle context);
/// The runtime's reset. It ends the primary context, and leaves those that the program has created.
void reset_device(ApiCall& call);

}  // namespace course::device
