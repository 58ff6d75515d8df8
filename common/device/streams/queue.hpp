/// \file
/// All queued work and its order. Work runs as late as that order allows.
#pragma once

#include "device/streams/runner.hpp"
#include "device/work/clock.hpp"
#include "device/work/operation.hpp"
#include "device/work/trace.hpp"

#include <map>
#include <memory>
#include <utility>
#include <vector>

namespace course::device {

/// One operation comes before another if a chain of `after` leads to it, or if the host waited for
/// it before queueing the other. Each operation's vector clock holds both, so the queue can let go
/// of old work without forgetting its order.
class Queue {
 public:
  using Pointer = std::shared_ptr<Operation>;
  using Operations = std::map<OperationId, Pointer>;
  /// With more than this queued, the oldest work runs, as it would on a GPU with a full queue.
  static constexpr std::size_t capacity = 1024;

  enum class Poll {
    ready,
    not_ready,
    needs_host_function,  ///< Not ready until another thread has called a host function
  };

  Queue(Runner& runner, VirtualClock& clock, Trace& trace)
      : runner_(runner), clock_(clock), trace_(trace) {}

  Chain new_chain() { return ++last_chain_; }
  /// Numbers the operation and adds it. To name it in a later `after` or wait, keep the pointer.
  Pointer add(Operation operation);
  /// Runs and lets go of the oldest operations, down to the capacity.
  void make_room();

  /// Runs these and all that comes before them. Afterwards the host has waited for them.
  void wait_for(const std::vector<OperationId>& ids);
  /// As wait_for(), for all the work that has run already.
  void wait_for_finished();
  /// Runs an operation and all that comes before it, but that counts as no wait.
  void run_now(const Pointer& operation);
  /// Runs what is queued, though the host has not waited for it.
  void run_ahead(bool host_functions_too);
  /// As run_ahead(false), once no host code is left that a kernel could be waiting for.
  void run_out();
  /// What a query says about these operations. The third query about one finds it ready, so that a
  /// program which polls makes progress. The caller must then wait_for() it.
  Poll poll(const std::vector<OperationId>& ids);

  /// Operations that lead to all that the host has not waited for, oldest first.
  [[nodiscard]] std::vector<OperationId> unwaited() const;
  [[nodiscard]] bool has_waited_for(Epoch epoch) const { return host_clock_.covers(epoch); }
  /// Whether the host has asked twice about some work since it last waited.
  [[nodiscard]] bool is_being_queried() const { return being_queried_; }
  /// The operations that have not ended and do not come after this one, which has started.
  [[nodiscard]] std::vector<const Operation*> queued_beside(const Operation& operation) const;
  /// The latest operations that the host has not waited for, and those of them that have not ended.
  [[nodiscard]] const Operations& operations() const { return recent_; }
  [[nodiscard]] const Operations& unfinished() const { return unfinished_; }
  [[nodiscard]] OperationId next_id() const { return next_id_; }

  /// Until this is called, all work is in one stream and so in one order.
  void allow_concurrency() { concurrency_ = true; }
  /// Whether work has been added, since this was last called, that the host could wait for without
  /// an API call: a host function, or work on pinned or managed memory.
  bool take_host_visible_work() { return std::exchange(host_visible_work_, false); }

 private:
  enum class Reason { awaited, ahead, full };

  /// Null if the host has waited for it.
  [[nodiscard]] Pointer find(OperationId id) const;
  /// The recent operations that are among `ids` or must end before one of them, oldest first.
  [[nodiscard]] std::vector<Pointer> leading_to(std::vector<OperationId> ids) const;
  [[nodiscard]] FootprintNeed footprint_need(Reason reason) const;
  /// Only a kernel that is not awaited can be left unfinished, by being suspended.
  void run(Operation& operation, Reason reason);
  void start(Operation& operation, Reason reason);
  void await_suspended(Operation& operation);
  /// False if no host function can run while this kernel is suspended.
  bool call_host_function_beside(const Operation& suspended);
  void note_if_finished(const Operation& operation);
  void push_out(const Pointer& operation);
  void mark_waited(const std::vector<OperationId>& ids);

  Runner& runner_;
  VirtualClock& clock_;
  Trace& trace_;
  OperationId next_id_ = 1;
  Chain last_chain_ = 0;

  Operations recent_, unfinished_;
  /// Of the unwaited operations that a full queue has pushed out: the last in each chain, and all
  /// that a stream, an event or a graph may still name.
  std::map<Chain, Pointer> old_tails_;
  std::map<OperationId, std::weak_ptr<Operation>> old_;
  std::size_t sweep_old_at_ = capacity;

  /// What the host has waited for. Its own chain is number 0, and counts its waits.
  VectorClock host_clock_;
  OperationId waits_ = 0;
  Epoch last_work_;
  /// Since the host last waited for everything, some work has not come after the work before it.
  bool overlapping_ = false;
  std::size_t unfinished_frees_ = 0;
  bool concurrency_ = false, host_visible_work_ = false, being_queried_ = false;
};

}  // namespace course::device
