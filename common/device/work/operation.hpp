/// \file
/// A task that has been queued, from its call until the host has waited for it.
#pragma once

#include "device/work/footprint.hpp"
#include "device/work/task.hpp"
#include "device/work/vector_clock.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace course::device {

/// The kind of stream that an operation is in. The nodes of a launched graph are in none.
enum class StreamKind { legacy, blocking, non_blocking, graph };

struct Operation {
  enum class State {
    queued,
    running,    ///< A host function. All other work holds the device's lock while it runs.
    suspended,  ///< A kernel that polls memory, and has been set aside so that the host can write
    done,
  };

  OperationId id = 0;
  Task task;
  CallSite site;
  StreamKind stream_kind = StreamKind::legacy;
  Chain chain = 0;                 ///< It must come after the last operation of this chain
  std::vector<OperationId> after;  ///< What must end before it starts. Each is less than `id`
  std::shared_ptr<Call> traced;    ///< Null unless a trace is kept

  VectorClock clock;  ///< It covers this operation and all that come before it
  /// Those of `after` that the host had not waited for. They are let go once this has started.
  std::vector<std::shared_ptr<const Operation>> predecessors;
  State state = State::queued;
  unsigned queries = 0;  ///< How often the host has asked whether it has ended
  double queued_us = 0, start_us = 0, end_us = 0;

  Footprint footprint;  ///< Kept only until it has been checked
  /// The pinned and managed bytes that it may use, for as long as it is queued.
  std::vector<Access> host_visible;
  bool may_use_any_host_visible = false;  ///< It is a kernel that follows pointers
  bool may_wait_for_host = false;         ///< It is a kernel that could poll such memory
  /// The host's touches are numbered. Those up to this one come before the operation, since it or
  /// an earlier kernel has read a flag that the host set after them.
  std::uint64_t touches_before = 0;
  std::string output;  ///< From printf, held until the host waits

  [[nodiscard]] Epoch epoch() const { return {chain, id}; }
  [[nodiscard]] bool done() const { return state == State::done; }
};

}  // namespace course::device
