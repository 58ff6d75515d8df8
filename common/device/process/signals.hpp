/// \file
/// The signal handlers. They watch the host's use of CUDA memory, explain its crashes, and say
/// where a program was when it was stopped.
#pragma once

#include "device/device.hpp"

namespace course::device {

/// Installs the handlers, and starts the time limit. A process does this once.
void start_handling_signals(Device& device);

}  // namespace course::device
