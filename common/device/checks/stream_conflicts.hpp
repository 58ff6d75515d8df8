/// \file
/// Finds a missing wait between two streams, or between two branches of a graph.
#pragma once

#include "device/checks/access_history.hpp"
#include "device/checks/missing_waits.hpp"

namespace course::device {

/// Reports a byte that this operation and earlier work both use and one writes, if nothing orders
/// them. The operation has just run, and is not in the history yet.
void check_against_history(const Operation& operation, AccessHistory& history, Uses& uses,
                           MissingWaits& missing_waits);

}  // namespace course::device
