/// \file
/// Moves the bytes of copies and memsets.
#pragma once

#include "device/base/report.hpp"
#include "device/work/operation.hpp"

namespace course::device {

/// Carries out a copy or a memset, and does nothing for other tasks.
void transfer(Operation& operation, Report& report);

/// Replaces a pageable source by a copy of it, as the driver does before an async call returns.
void stage_source(CopyTask& copy, const CallSite& site);

}  // namespace course::device
