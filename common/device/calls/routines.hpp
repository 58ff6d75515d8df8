/// \file
/// What the stand-in for a library needs in order to queue its routines and check their pointers.
#pragma once

#include "device/calls/api_call.hpp"

#include <string>

namespace course::device {

/// `waits` makes the host wait for the routine, which a capture forbids.
void queue_routine(ApiCall& call, RoutineTask routine, StreamHandle handle, bool waits);

/// The buffer, live or freed, that holds this byte or that the address has most likely strayed
/// from. Null for pageable memory.
sim::Allocation* buffer_near(const Device& device, sim::Address address);

/// As sim::describe(), which a C API cannot link with.
std::string describe_buffer(const sim::Allocation& buffer);

}  // namespace course::device
