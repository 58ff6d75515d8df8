/// \file
/// The process's one device. It lives in this shared library, so every C API finds the same one.
#pragma once

#include "device/device.hpp"

namespace course::device {

/// Makes the device on first use, as the environment describes it, and installs the signal
/// handlers. It is never destroyed, since a program's static destructors may still call CUDA. Only
/// a C API calls this: the device's own code is given what it uses.
Device& process_device();

}  // namespace course::device
