/// \file
/// A task that has been queued, from its call until the host has waited for it.
#pragma once

#include "device/host/page_watch.hpp"
#include "device/work/footprint.hpp"
#include "device/work/task.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace course::device {

/// Operations are numbered from 1 in the order of their calls. 0 stands for none.
using OperationId = std::uint64_t;

/// The kind of stream that an operation is in. The nodes of a launched graph are in none.
enum class StreamKind { legacy, blocking, non_blocking, graph };

struct Operation {
  enum class State { queued, running, done };

  OperationId id = 0;
  Task task;
  CallSite site;
  StreamKind stream_kind = StreamKind::legacy;
  std::vector<OperationId> after;  ///< What must end before it starts. Each is less than `id`
  std::shared_ptr<Call> traced;    ///< Null unless a trace is kept

  State state = State::queued;
  /// The first operation queued after the host had waited for this one; 0 until it has.
  OperationId waited_before = 0;
  unsigned queries = 0;  ///< How often the host has asked whether it has ended
  double queued_us = 0, start_us = 0, end_us = 0;

  Footprint footprint;
  /// The pinned and managed bytes that it uses. Until a kernel has run, these are all that it
  /// might.
  std::vector<Access> host_visible;
  /// What the host touched before it waited. This is checked once the footprint is known.
  std::vector<std::shared_ptr<const HostTouches>> host_touches;
  std::string output;  ///< From printf, held until the host waits

  [[nodiscard]] bool waited() const { return waited_before != 0; }
  [[nodiscard]] bool done() const { return state == State::done; }
};

}  // namespace course::device
