#include "device/execution/contexts.hpp"

#include <atomic>
#include <utility>

namespace course::device {
namespace {

/// The system gives a new thread the id of one that has ended, but never its number.
std::uint64_t number_of_this_thread() {
  static constinit std::atomic<std::uint64_t> threads = 0;
  static constinit thread_local std::uint64_t number = 0;
  if (number == 0) number = ++threads;
  return number;
}

}  // namespace

Contexts::Contexts(Context& settings, Streams& streams, Queue& queue)
    : settings_(settings), streams_(streams), queue_(queue), primary_(add()), entered_(primary_) {
  forget_contents();
}

ContextHandle Contexts::add() { return states_.add(std::make_shared<State>(++last_id_)); }

void Contexts::activate(ContextHandle handle) {
  if (!std::exchange(states_[handle].is_active, true)) ++active_count_;
}

ContextHandle Contexts::create(unsigned flags) {
  ContextHandle handle = add();
  states_[handle].settings.flags = flags;
  if (active_count_ != 0) queue_.allow_concurrency();
  activate(handle);
  push(handle);
  return handle;
}

void Contexts::deactivate(ContextHandle handle) {
  if (std::exchange(states_[handle].is_active, false)) --active_count_;
  settings_of(handle) = {};
}

Context& Contexts::settings_of(ContextHandle handle) {
  return handle == entered_ ? settings_ : states_[handle].settings;
}

void Contexts::retain_primary() {
  if (!is_alone(primary_)) queue_.allow_concurrency();
  ++primary_references_;
  activate(primary_);
}

bool Contexts::release_primary() {
  if (primary_references_ == 0) {
    fail_as_after_effect(Error::invalid_context, "The primary context is not retained.",
                         "Release it once for each cuDevicePrimaryCtxRetain.");
  }
  return --primary_references_ == 0;
}

void Contexts::make_primary_current() {
  if (!std::exchange(runtime_has_reference_, true)) retain_primary();
  activate(primary_);
  pop();
  push(primary_);
}

ContextHandle Contexts::current() const {
  const auto stack = stacks_.find(number_of_this_thread());
  return stack == stacks_.end() ? nullptr : stack->second.back();
}

void Contexts::push(ContextHandle handle) {
  states_[handle];  // throws unless it is a context
  stacks_[number_of_this_thread()].push_back(handle);
}

ContextHandle Contexts::pop() {
  const auto stack = stacks_.find(number_of_this_thread());
  if (stack == stacks_.end()) return nullptr;
  ContextHandle top = stack->second.back();
  stack->second.pop_back();
  if (stack->second.empty()) stacks_.erase(stack);
  return top;
}

void Contexts::enter(ContextHandle handle) {
  if (handle == entered_) return;
  State &left = states_[entered_], &next = states_[handle];
  // A kernel reads the limits when it runs.
  if (settings_.limits != next.settings.limits) queue_.run_ahead(false);
  left.settings = std::exchange(settings_, next.settings);
  left.legacy = streams_.exchange_legacy(std::move(next.legacy));
  queued_by_[queue_.next_id()] = entered_ = handle;
}

std::vector<OperationId> Contexts::unwaited() const {
  std::vector<OperationId> work = queue_.unwaited();
  std::erase_if(work, [&](OperationId id) {
    return std::prev(queued_by_.upper_bound(id))->second != entered_;
  });
  return work;
}

ContextHandle Contexts::owner_of(const void* handle) const {
  const auto found = owners_.find(handle);
  return found == owners_.end() ? nullptr : found->second;
}

std::vector<void*> Contexts::owned_by(ContextHandle handle) const {
  std::vector<void*> owned;
  for (const auto& [thing, owner] : owners_) {
    if (owner == handle) owned.push_back(const_cast<void*>(thing));
  }
  return owned;
}

void Contexts::forget_contents() {
  owners_.clear();
  queued_by_ = {{0, entered_}};
}

}  // namespace course::device
