#include "device/streams/queue.hpp"

#include <algorithm>

namespace course::device {
namespace {

constexpr unsigned queries_until_ready = 3;

bool is_host_function(const Operation& operation) {
  return std::holds_alternative<HostTask>(operation.task);
}

bool is_suspended(const Operation& operation) {
  return operation.state == Operation::State::suspended;
}

bool can_start(const Operation& operation) {
  return std::ranges::all_of(operation.predecessors, &Operation::done);
}

/// Whether the host may find this operation unfinished when it asks.
bool takes_time(const Operation& operation) {
  const auto* copy = std::get_if<CopyTask>(&operation.task);
  return copy != nullptr ? copy->arrival == Arrival::in_stream_order
                         : !std::holds_alternative<Marker>(operation.task);
}

}  // namespace

Queue::Pointer Queue::add(Operation operation) {
  auto added = std::make_shared<Operation>(std::move(operation));
  std::erase(added->after, 0);
  added->id = next_id_++;
  added->queued_us = clock_.now();
  added->clock = host_clock_;
  for (const OperationId id : added->after) {
    if (Pointer earlier = find(id)) {
      added->clock.join(earlier->clock, added->epoch());
      added->predecessors.push_back(std::move(earlier));
    }
  }
  added->clock.advance(added->epoch());
  if (!std::holds_alternative<Marker>(added->task)) {
    overlapping_ |= !added->clock.covers(std::exchange(last_work_, added->epoch()));
  }

  added->footprint = Footprint(added->task);
  runner_.prepare(*added);
  recent_.emplace_hint(recent_.end(), added->id, added);
  unfinished_.emplace_hint(unfinished_.end(), added->id, added);
  if (frees_memory(added->task)) ++unfinished_frees_;
  trace_.link(*added);
  host_visible_work_ |=
      is_host_function(*added) || !added->host_visible.empty() || added->may_use_any_host_visible;
  return added;
}

void Queue::make_room() {
  while (recent_.size() > capacity) {
    const Pointer oldest = recent_.begin()->second;
    run(*oldest, Reason::full);
    if (!oldest->done()) return;  // it waits for the host, which must get control back
    runner_.publish_findings();
    runner_.print_output(*oldest);
    push_out(oldest);
  }
}

void Queue::push_out(const Pointer& operation) {
  if (recent_.erase(operation->id) == 0) return;  // another thread has waited for it meanwhile
  old_tails_[operation->chain] = operation;
  old_.emplace_hint(old_.end(), operation->id, operation);
  if (old_.size() < sweep_old_at_) return;
  std::erase_if(old_, [](const auto& entry) { return entry.second.expired(); });
  sweep_old_at_ = 2 * old_.size() + capacity;
}

Queue::Pointer Queue::find(OperationId id) const {
  if (const auto recent = recent_.find(id); recent != recent_.end()) return recent->second;
  const auto old = old_.find(id);
  const Pointer operation = old != old_.end() ? old->second.lock() : nullptr;
  return operation && !has_waited_for(operation->epoch()) ? operation : nullptr;
}

std::vector<Queue::Pointer> Queue::leading_to(std::vector<OperationId> ids) const {
  std::vector<Pointer> found;
  std::ranges::make_heap(ids);
  while (!ids.empty()) {
    std::ranges::pop_heap(ids);
    const auto next = recent_.find(ids.back());
    ids.pop_back();
    if (next == recent_.end() || (!found.empty() && found.back() == next->second)) continue;
    for (const OperationId id : found.emplace_back(next->second)->after) {
      ids.push_back(id);
      std::ranges::push_heap(ids);
    }
  }
  std::ranges::reverse(found);
  return found;
}

std::vector<OperationId> Queue::unwaited() const {
  std::vector<OperationId> ids;
  for (const auto& [chain, operation] : old_tails_) ids.push_back(operation->id);
  std::ranges::sort(ids);
  for (const auto& [id, operation] : recent_) ids.push_back(id);
  return ids;
}

std::vector<const Operation*> Queue::queued_beside(const Operation& operation) const {
  std::vector<const Operation*> beside;
  for (const auto& [id, other] : unfinished_) {
    if (!other->clock.covers(operation.epoch()) && !std::holds_alternative<Marker>(other->task)) {
      beside.push_back(other.get());
    }
  }
  return beside;
}

FootprintNeed Queue::footprint_need(Reason reason) const {
  if (reason == Reason::awaited) return overlapping_ ? FootprintNeed::certain : FootprintNeed::none;
  if (concurrency_) return FootprintNeed::certain;
  return reason == Reason::full ? FootprintNeed::possible : FootprintNeed::unlikely;
}

void Queue::run(Operation& operation, Reason reason) {
  if (operation.state == Operation::State::running) runner_.await_host_function(operation);
  if (operation.state == Operation::State::queued) start(operation, reason);
  if (reason == Reason::awaited) await_suspended(operation);
  note_if_finished(operation);
}

void Queue::start(Operation& operation, Reason reason) {
  operation.start_us = operation.queued_us;
  for (const auto& earlier : std::exchange(operation.predecessors, {})) {
    operation.start_us = std::max(operation.start_us, earlier->end_us);
    operation.touches_before = std::max(operation.touches_before, earlier->touches_before);
  }
  if (!is_host_function(operation)) return runner_.run(operation, *this, footprint_need(reason));
  // A host function may tell the program, in ways that the device cannot see, that the work before
  // it has ended. So that work counts as waited for.
  mark_waited(operation.after);
  runner_.call_host_function(operation, *this);
}

void Queue::await_suspended(Operation& operation) {
  while (is_suspended(operation)) {
    const bool host_may_act = runner_.pause_for_host();
    // A host function may be what it waits for, even while an unrelated thread keeps running.
    if (is_suspended(operation) && call_host_function_beside(operation)) continue;
    if (is_suspended(operation)) runner_.resume(operation, !host_may_act);
  }
}

bool Queue::call_host_function_beside(const Operation& suspended) {
  for (const Operation* other : queued_beside(suspended)) {
    if (!is_host_function(*other) || other->state != Operation::State::queued) continue;
    const std::vector<Pointer> needed = leading_to({other->id});
    if (std::ranges::any_of(needed, [](const Pointer& p) { return is_suspended(*p); })) continue;
    for (const Pointer& operation : needed) run(*operation, Reason::awaited);
    return true;
  }
  return false;
}

void Queue::note_if_finished(const Operation& operation) {
  if (operation.done() && unfinished_.erase(operation.id) != 0 && frees_memory(operation.task)) {
    --unfinished_frees_;
  }
}

void Queue::mark_waited(const std::vector<OperationId>& ids) {
  const Epoch wait{0, ++waits_};
  const VectorClock before = host_clock_;
  for (auto id = ids.rbegin(); id != ids.rend(); ++id) {
    if (const Pointer operation = find(*id)) {
      host_clock_.join(operation->clock, wait);
      clock_.wait_until(operation->end_us);
    }
  }
  host_clock_.advance(wait);
  being_queried_ = false;
  for (const Pointer& operation : leading_to(ids)) {
    runner_.print_output(*operation);
    recent_.erase(operation->id);
  }
  host_clock_.for_each_change(before, [&](Epoch last) {
    const auto tail = old_tails_.find(last.chain);
    if (tail != old_tails_.end() && tail->second->id <= last.id) old_tails_.erase(tail);
    runner_.note_wait(last);
  });
  if (!recent_.empty() || !old_tails_.empty()) return;
  old_.clear();
  overlapping_ = false;
  runner_.note_idle();
}

void Queue::wait_for(const std::vector<OperationId>& ids) {
  // If a free is queued, all work runs in the order of its calls. Then an unordered use that was
  // queued before the free is a missing wait, and one queued after it is a use after free.
  if (overlapping_ && unfinished_frees_ != 0) run_ahead(false);
  for (const Pointer& operation : leading_to(ids)) run(*operation, Reason::awaited);
  // A kernel may have read unwritten bytes only because their writer is still queued elsewhere.
  if (runner_.holds_findings()) run_ahead(false);
  mark_waited(ids);
}

void Queue::wait_for_finished() {
  std::vector<OperationId> ids = unwaited();
  std::erase_if(ids, [&](OperationId id) { return unfinished_.contains(id); });
  mark_waited(ids);
}

void Queue::run_now(const Pointer& operation) {
  for (const Pointer& needed : leading_to({operation->id})) {
    run(*needed, needed == operation ? Reason::ahead : Reason::awaited);
  }
}

void Queue::run_ahead(bool host_functions_too) {
  for (const auto& [id, operation] : Operations(unfinished_)) {
    if (can_start(*operation) && (host_functions_too || !is_host_function(*operation))) {
      run(*operation, Reason::ahead);
      if (host_functions_too) run(*operation, Reason::awaited);
    }
  }
  runner_.publish_findings();
}

void Queue::run_out() {
  while (true) {
    run_ahead(false);
    const auto waiting = std::ranges::find_if(
        unfinished_, [](const auto& entry) { return is_suspended(*entry.second); });
    if (waiting == unfinished_.end()) return;
    const Pointer kernel = waiting->second;
    runner_.resume(*kernel, true);
    note_if_finished(*kernel);
  }
}

Queue::Poll Queue::poll(const std::vector<OperationId>& ids) {
  const std::vector<Pointer> operations = leading_to(ids);
  bool ready = true, needs_host_function = false, may_wait_for_host = false;
  for (const Pointer& operation : operations) {
    if (!takes_time(*operation)) continue;
    if (++operation->queries < queries_until_ready) ready = false;
    being_queried_ |= operation->queries > 1;
    if (operation->done()) continue;
    // Either of these may be waiting for the thread that polls, so that thread must not block.
    needs_host_function |= is_host_function(*operation);
    may_wait_for_host |= operation->may_wait_for_host;
  }
  if (needs_host_function) return Poll::needs_host_function;
  if (!ready || !may_wait_for_host) return ready ? Poll::ready : Poll::not_ready;
  for (const Pointer& operation : operations) {
    if (is_suspended(*operation)) runner_.resume(*operation, false);
    run(*operation, Reason::ahead);
    if (!operation->done()) return Poll::not_ready;
  }
  return Poll::ready;
}

}  // namespace course::device
