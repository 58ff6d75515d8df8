/// \file
/// All queued work and its order. Work runs as late as that order allows.
#pragma once

#include "device/streams/runner.hpp"
#include "device/work/clock.hpp"
#include "device/work/operation.hpp"
#include "device/work/trace.hpp"

#include <deque>
#include <memory>
#include <utility>
#include <vector>

namespace course::device {

/// One operation comes before another if a chain of `after` leads to it, or if the host waited for
/// it before queueing the other. The queue keeps an operation for as long as one that has not run
/// may overlap it.
class Queue {
 public:
  using Pointer = std::shared_ptr<Operation>;
  /// With more than this queued, the oldest work runs, as it would on a GPU with a full queue.
  static constexpr std::size_t capacity = 1024;

  enum class Poll {
    ready,
    not_ready,
    needs_host_function,  ///< Not ready until another thread has called a host function
  };

  Queue(Runner& runner, VirtualClock& clock, Trace& trace)
      : runner_(runner), clock_(clock), trace_(trace) {}

  /// Numbers the operation and adds it.
  Pointer add(Operation operation);
  /// Runs and forgets the oldest operations, down to the capacity.
  void make_room();

  /// Runs these and all that comes before them. Afterwards the host has waited for them.
  void wait_for(const std::vector<OperationId>& ids);
  /// Runs what is queued, though the host has not waited for it.
  void run_ahead(bool host_functions_too);
  /// What a query says about these operations. The third query about one finds it ready, so that a
  /// program which polls makes progress. The caller must then wait_for() it.
  Poll poll(const std::vector<OperationId>& ids);

  /// The operations that the host has not waited for, oldest first.
  [[nodiscard]] std::vector<OperationId> unwaited() const;
  /// The operations that come neither before nor after this one, which has not been waited for.
  [[nodiscard]] std::vector<const Operation*> concurrent_with(const Operation& operation) const;
  [[nodiscard]] const std::deque<Pointer>& operations() const { return window_; }

  /// Until this is called, all work is in one stream and so in one order.
  void allow_concurrency() { concurrency_ = true; }
  /// Whether work has been added, since this was last called, that the host could wait for without
  /// an API call: a host function, or work on pinned or managed memory.
  bool take_host_visible_work() { return std::exchange(host_visible_work_, false); }

 private:
  [[nodiscard]] OperationId first_id() const { return next_id_ - window_.size(); }
  /// For each operation in the window, whether it is one of `ids` or must end before one of them.
  [[nodiscard]] std::vector<bool> leading_to(const std::vector<OperationId>& ids) const;
  [[nodiscard]] std::vector<Pointer> unwaited_up_to(const std::vector<OperationId>& ids) const;
  void run(Operation& operation, bool awaited);
  void mark_waited(const std::vector<Pointer>& operations);
  /// Forgets the oldest operations, once nothing that is still queued can overlap them.
  void retire();

  Runner& runner_;
  VirtualClock& clock_;
  Trace& trace_;
  std::deque<Pointer> window_;
  OperationId next_id_ = 1;
  bool concurrency_ = false;
  bool host_visible_work_ = false;
  double overflow_end_us_ = 0;  ///< When the last operation that was pushed out ended
};

}  // namespace course::device
