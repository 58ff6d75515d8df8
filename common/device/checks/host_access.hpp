/// \file
/// Finds host code that touches pinned or managed bytes before it has waited for the work that
/// uses them.
#pragma once

#include "device/checks/access_history.hpp"
#include "device/checks/host_sharing.hpp"
#include "device/checks/missing_waits.hpp"
#include "device/memory/buffers.hpp"
#include "device/streams/queue.hpp"

#include <map>
#include <optional>
#include <vector>

namespace course::device {

/// A touch is checked at once against the work that has run, and is kept for the work that is still
/// queued, whose footprint may not be known yet.
class HostAccessCheck {
 public:
  HostAccessCheck(Buffers& buffers, PageWatch& watch, AccessHistory& history, Uses& uses,
                  MissingWaits& missing_waits)
      : buffers_(buffers),
        watch_(watch),
        history_(history),
        uses_(uses),
        missing_waits_(missing_waits) {}

  /// Takes what the program has touched since the watch was armed. Call it when the program calls
  /// again, before anything is queued or waited for.
  void collect_touches(Queue& queue);
  /// Drops the touches that queued work has not been checked against.
  void excuse_touches();
  /// Whether check_touches() has anything to compare this queued operation with.
  [[nodiscard]] bool has_touches_for(const Operation& operation) const;
  /// Reports a conflict between an operation that has just run and what the host touched while it
  /// was queued.
  void check_touches(Operation& operation);
  /// Orders all touches so far before a kernel, which has exchanged signals with the host.
  void order_touches_before(Operation& kernel) const { kernel.touches_before = touches_so_far_; }

  /// Makes the calling thread's touches those of a host function, or with null its own again.
  void set_host_function(const Operation* function);

  /// Reports what had to wait for the end of the call, or of the program.
  void settle(bool program_ends);
  /// The host has waited for everything.
  void note_idle();

 private:
  struct KeptTouch {
    HostTouch touch;
    /// Its number. For a change that was only noticed later, the range of numbers it may have had.
    std::uint64_t earliest = 0, latest = 0;
    OperationId next_operation = 0;  ///< The first that was queued after it
    std::optional<Epoch> function;   ///< The host function that made it
  };
  /// The last touch of each kind on some bytes.
  using KeptTouches = std::vector<KeptTouch>;

  struct EarlyTouch {
    const Use* use;
    HostTouch touch;
    const sim::Allocation* buffer;
    sim::Address address;
  };

  void check_against_finished_work(const HostTouch& touch, Queue& queue);
  void keep(const KeptTouch& kept);
  void note_signals_to(Operation& operation, const std::vector<Access>& accesses);
  static TouchContext context_of(const KeptTouch& kept, const KeptTouches& on_same_bytes);
  void report(const EarlyTouch& early);

  Buffers& buffers_;
  PageWatch& watch_;
  AccessHistory& history_;
  Uses& uses_;
  MissingWaits& missing_waits_;

  RangeMap<KeptTouches> kept_;
  std::uint64_t touches_so_far_ = 0;
  OperationId next_operation_at_last_touch_ = 0;
  std::map<OperationId, Epoch> host_functions_;  ///< Those whose touches may not be collected yet

  std::optional<EarlyTouch> unclear_;
  std::uint64_t releases_before_call_ = 0;
  std::optional<CallSite> incomplete_from_;
};

}  // namespace course::device
