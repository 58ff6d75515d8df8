#include "device/streams/queue.hpp"

#include <algorithm>

namespace course::device {
namespace {

constexpr unsigned queries_until_ready = 3;

bool is_host_function(const Operation& operation) {
  return std::holds_alternative<HostTask>(operation.task);
}

}  // namespace

Queue::Pointer Queue::add(Operation operation) {
  auto added = std::make_shared<Operation>(std::move(operation));
  std::erase(added->after, 0);
  added->id = next_id_++;
  added->queued_us = clock_.now();
  added->footprint = Footprint(added->task);
  runner_.prepare(*added);
  window_.push_back(added);
  trace_.link(*added);
  if (is_host_function(*added) || !added->host_visible.empty()) host_visible_work_ = true;
  return added;
}

void Queue::make_room() {
  while (window_.size() > capacity) {
    const Pointer oldest = window_.front();
    run(*oldest, false);
    runner_.publish_findings();
    runner_.print_output(*oldest);
    overflow_end_us_ = std::max(overflow_end_us_, oldest->end_us);
    if (!window_.empty() && window_.front() == oldest) window_.pop_front();
  }
}

std::vector<bool> Queue::leading_to(const std::vector<OperationId>& ids) const {
  std::vector<bool> marked(window_.size());
  const auto mark = [&, first = first_id()](const std::vector<OperationId>& some) {
    for (const OperationId id : some) {
      if (id >= first) marked[id - first] = true;
    }
  };
  mark(ids);
  for (std::size_t i = window_.size(); i-- > 0;) {
    if (marked[i]) mark(window_[i]->after);
  }
  return marked;
}

std::vector<Queue::Pointer> Queue::unwaited_up_to(const std::vector<OperationId>& ids) const {
  const std::vector<bool> needed = leading_to(ids);
  std::vector<Pointer> operations;
  for (std::size_t i = 0; i < window_.size(); ++i) {
    if (needed[i] && !window_[i]->waited()) operations.push_back(window_[i]);
  }
  return operations;
}

std::vector<OperationId> Queue::unwaited() const {
  std::vector<OperationId> ids;
  for (const Pointer& operation : window_) {
    if (!operation->waited()) ids.push_back(operation->id);
  }
  return ids;
}

std::vector<const Operation*> Queue::concurrent_with(const Operation& operation) const {
  std::vector<const Operation*> concurrent;
  if (!concurrency_) return concurrent;
  const OperationId first = first_id();
  std::vector<bool> ordered = leading_to({operation.id});
  for (std::size_t i = 0; i < window_.size(); ++i) {
    const Operation& other = *window_[i];
    if (other.id > operation.id) {
      ordered[i] = std::ranges::any_of(
          other.after, [&](OperationId id) { return id >= operation.id && ordered[id - first]; });
    }
    const bool ended_before = other.waited() && other.waited_before <= operation.id;
    if (!ordered[i] && !ended_before && !std::holds_alternative<Marker>(other.task)) {
      concurrent.push_back(&other);
    }
  }
  return concurrent;
}

void Queue::run(Operation& operation, bool awaited) {
  // Only a host function can be found running, since all other work holds the lock while it runs.
  if (operation.state == Operation::State::running) runner_.await_host_function(operation);
  if (operation.done()) return;

  operation.start_us = operation.queued_us;
  for (const OperationId id : operation.after) {
    const double ended = id >= first_id() ? window_[id - first_id()]->end_us : overflow_end_us_;
    operation.start_us = std::max(operation.start_us, ended);
  }
  if (is_host_function(operation)) {
    // A host function may tell the program, in ways that the device cannot see, that the work
    // before it has ended. So that work counts as waited for.
    mark_waited(unwaited_up_to(operation.after));
    runner_.call_host_function(operation);
    return;
  }

  const auto concurrent = concurrent_with(operation);
  const bool may_conflict = !concurrent.empty() || !operation.host_touches.empty() ||
                            (!awaited && (concurrency_ || !operation.host_visible.empty()));
  runner_.run(operation, concurrent, may_conflict);
}

void Queue::mark_waited(const std::vector<Pointer>& operations) {
  for (const Pointer& operation : operations) {
    if (!operation->waited()) operation->waited_before = next_id_;
    runner_.print_output(*operation);
    clock_.wait_until(operation->end_us);
  }
}

void Queue::wait_for(const std::vector<OperationId>& ids) {
  const std::vector<Pointer> operations = unwaited_up_to(ids);
  // If a free is queued, all work runs in the order of its calls. Then an unordered use that was
  // queued before the free is a missing wait, and one queued after it is a use after free.
  const auto frees = [](const Pointer& p) { return frees_memory(p->task); };
  if (concurrency_ && std::ranges::any_of(window_, frees)) run_ahead(false);
  for (const Pointer& operation : operations) run(*operation, true);
  // A kernel may have read unwritten bytes only because their writer is still queued elsewhere.
  if (runner_.holds_findings()) run_ahead(false);
  mark_waited(operations);
  retire();
}

void Queue::run_ahead(bool host_functions_too) {
  const auto is_done = [&](OperationId id) {
    return id < first_id() || window_[id - first_id()]->done();
  };
  for (const Pointer& operation : unwaited_up_to(unwaited())) {
    if (host_functions_too ||
        (!is_host_function(*operation) && std::ranges::all_of(operation->after, is_done))) {
      run(*operation, false);
    }
  }
  runner_.publish_findings();
}

Queue::Poll Queue::poll(const std::vector<OperationId>& ids) {
  bool ready = true, needs_host_function = false;
  for (const Pointer& operation : unwaited_up_to(ids)) {
    if (std::holds_alternative<Marker>(operation->task)) continue;
    if (++operation->queries < queries_until_ready) ready = false;
    // The function may be waiting for the thread that polls, so that thread must not call it.
    if (is_host_function(*operation) && !operation->done()) needs_host_function = true;
  }
  if (needs_host_function) return Poll::needs_host_function;
  return ready ? Poll::ready : Poll::not_ready;
}

void Queue::retire() {
  const auto queued = std::ranges::find_if(window_, [](const Pointer& p) { return !p->done(); });
  const OperationId oldest_queued = queued == window_.end() ? next_id_ : (*queued)->id;
  while (!window_.empty() && window_.front()->waited() &&
         window_.front()->waited_before <= oldest_queued) {
    window_.pop_front();
  }
}

}  // namespace course::device
