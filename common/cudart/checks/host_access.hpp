/// \file
/// Finds host code that touches pinned or managed bytes before it has waited for the work that
/// uses them.
#pragma once

#include "cudart/core/operation.hpp"

#include <vector>

namespace course::cudart {

/// The pinned and managed bytes that a new operation uses. For a kernel, the buffers that its
/// arguments lead to.
std::vector<Access> host_visible_reach(const Operation& operation);

/// Watches those bytes, for all work that the host has not waited for. Call it on leaving the
/// runtime, and collect_host_touches() on entering, before anything is queued or waited for.
void watch_unwaited_memory();
void collect_host_touches();

/// Reports a conflict between an operation that has run and what the host touched meanwhile.
void check_host_touches(Operation& operation);

}  // namespace course::cudart
