/// \file
/// Finds a missing wait between two streams, or between two branches of a graph.
#pragma once

#include "device/checks/missing_waits.hpp"

namespace course::device {

/// Reports a byte that both operations use and one writes. Both have run, and nothing orders them.
void check_concurrent(const Operation& one, const Operation& other, MissingWaits& missing_waits);

}  // namespace course::device
