/// \file
/// Where exceptions stop, so that none reaches the program's C code.
#pragma once

#include "device/base/function_ref.hpp"
#include "device/base/report.hpp"
#include "device/execution/kernel_runner.hpp"

namespace course::device {

/// Runs the body. An exception that leaves it ends the run as not simulated.
void without_exceptions(KernelRunner& kernels, Report& report, FunctionRef body);

}  // namespace course::device
