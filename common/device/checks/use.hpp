/// \file
/// What a finding needs to know about one line's use of memory, long after its work has run.
#pragma once

#include "device/work/operation.hpp"

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

namespace course::device {

/// Who may use the same bytes at the same time.
enum class Sharing {
  nobody,
  device_atomic,  ///< Atomics in other kernels
  system_atomic,  ///< Those, and the host's atomics
  flag,           ///< Likewise, for a volatile or atomic load or store
};

struct Use {
  CallSite site;          ///< Of the call that queued the work
  std::string work;       ///< "the kernel scale"
  std::string_view verb;  ///< "reads", "writes", "allocates" or "frees"
  sim::Location line;     ///< In a kernel
  StreamKind stream_kind = StreamKind::legacy;
  Arrival arrival = Arrival::in_stream_order;
  Sharing sharing = Sharing::nobody;
  bool write = false, frees = false, is_kernel = false;
  /// The kernel reads flags or the results of atomics, so it can wait for a signal and give one.
  bool communicates = false;

  auto operator<=>(const Use&) const = default;
};

/// Keeps one copy of each Use, of which a program has few however long it runs.
class Uses {
 public:
  /// The result lasts as long as this object.
  const Use& of(const Operation& operation, const Access& access);

 private:
  std::set<Use> all_;
  /// Those of the operation that was last asked about, by line, `write` and `atomic`.
  std::map<std::tuple<std::uint32_t, bool, bool>, const Use*> recent_;
  OperationId recent_id_ = 0;
};

}  // namespace course::device
