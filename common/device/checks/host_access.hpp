/// \file
/// Finds host code that touches pinned or managed bytes before it has waited for the work that
/// uses them.
#pragma once

#include "device/checks/missing_waits.hpp"
#include "device/host/page_watch.hpp"
#include "device/host/signal_claims.hpp"
#include "device/memory/buffers.hpp"
#include "device/streams/queue.hpp"

#include <vector>

namespace course::device {

class HostAccessCheck {
 public:
  HostAccessCheck(Buffers& buffers, PageWatch& watch, SignalClaims& signals,
                  MissingWaits& missing_waits)
      : buffers_(buffers), watch_(watch), signals_(signals), missing_waits_(missing_waits) {}

  /// The pinned and managed bytes that a new operation uses. What a kernel uses is not known until
  /// it has run, so it is taken to use every buffer that its arguments lead to.
  std::vector<Access> host_visible_reach(const Operation& operation);

  /// Watches those bytes, for all work that the host has not waited for. Call it just before
  /// control returns to the program.
  void watch_unwaited_memory(const Queue& queue);
  /// Hands what the program has touched since then to the operations that it may conflict with.
  /// Call it when the program calls again, before anything is queued or waited for.
  void collect_touches(const Queue& queue);
  /// Reports a conflict between an operation that has run and what the host touched meanwhile.
  void check_touches(Operation& operation);

 private:
  Buffers& buffers_;
  PageWatch& watch_;
  SignalClaims& signals_;
  MissingWaits& missing_waits_;
};

}  // namespace course::device
