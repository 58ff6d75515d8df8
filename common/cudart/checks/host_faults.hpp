/// \file
/// Explains host code's crashes on device memory, on freed memory and past the end of a buffer.
#pragma once

#include "cudart/host/call_site.hpp"
#include "sim/memory.hpp"

namespace course::cudart {

/// Reports why the host crashed at this address and ends the run, or returns if CUDA has no part
/// in it. `in_runtime` says that the crash came inside a runtime call.
void explain_host_fault(sim::Address address, const CallSite& site, bool in_runtime);

}  // namespace course::cudart
