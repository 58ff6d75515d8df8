/// \file
/// The contexts of the GPU, and each host thread's stack of them. Contexts share the GPU's memory
/// and its queue. Each has its own settings, default stream and waits, and owns what is made in it.
#pragma once

#include "device/execution/context.hpp"
#include "device/streams/streams.hpp"

#include <cstdint>
#include <map>
#include <vector>

namespace course::device {

class Contexts {
 public:
  /// The rest of the device knows one context, the entered one: its settings are in `settings`, and
  /// its default stream is in `streams`.
  Contexts(Context& settings, Streams& streams, Queue& queue);

  /// The context becomes current in the calling thread.
  ContextHandle create(unsigned flags);
  /// The handle stays known, as a thread may still have it on its stack.
  void deactivate(ContextHandle handle);
  /// These throw Failure for a handle that never was a context.
  [[nodiscard]] bool is_active(ContextHandle handle) const { return states_[handle].is_active; }
  [[nodiscard]] unsigned long long id_of(ContextHandle handle) const { return states_[handle].id; }
  Context& settings_of(ContextHandle handle);
  /// Those of the calling thread's context, or of the primary one if it has none.
  Context& settings_of_thread() { return settings_of(current() != nullptr ? current() : primary_); }
  /// Whether no context is active but this one.
  [[nodiscard]] bool is_alone(ContextHandle handle) const {
    return active_count_ == (is_active(handle) ? 1 : 0);
  }

  [[nodiscard]] ContextHandle primary() const { return primary_; }
  void retain_primary();
  /// True if that was the last reference. Throws Failure if there is none.
  bool release_primary();
  /// As the runtime does it: it keeps one reference for the life of the process.
  void make_primary_current();

  /// The top of the calling thread's stack, or null.
  [[nodiscard]] ContextHandle current() const;
  void push(ContextHandle handle);
  /// Null if the stack is empty.
  ContextHandle pop();

  /// Makes this the context that work goes into.
  void enter(ContextHandle handle);
  [[nodiscard]] ContextHandle entered() const { return entered_; }
  /// As Queue::unwaited(), for the work of the entered context.
  [[nodiscard]] std::vector<OperationId> unwaited() const;

  /// The entered context becomes the owner of a new stream, event, array or texture object.
  void adopt(const void* handle) { owners_[handle] = entered_; }
  void disown(const void* handle) { owners_.erase(handle); }
  /// Null for a default stream, and for what it has not adopted.
  [[nodiscard]] ContextHandle owner_of(const void* handle) const;
  [[nodiscard]] std::vector<void*> owned_by(ContextHandle handle) const;
  /// After a reset of the device, which leaves no work, streams or events.
  void forget_contents();

  bool is_initialized = false;  ///< By cuInit, or by the first call of the runtime

 private:
  struct State {
    unsigned long long id = 0;
    bool is_active = false;
    // These two wait here while another context is entered.
    Context settings;
    Streams::Legacy legacy;
  };

  ContextHandle add();
  void activate(ContextHandle handle);

  Context& settings_;
  Streams& streams_;
  Queue& queue_;
  Handles<ContextHandle, State> states_{"context", Error::invalid_context};
  unsigned long long last_id_ = 0;
  std::size_t active_count_ = 0;
  ContextHandle primary_, entered_;
  std::size_t primary_references_ = 0;
  bool runtime_has_reference_ = false;
  std::map<std::uint64_t, std::vector<ContextHandle>> stacks_;  ///< By the number of the thread
  std::map<const void*, ContextHandle> owners_;
  /// Each entry's context queued the operations from its key up to the next key.
  std::map<OperationId, ContextHandle> queued_by_;
};

}  // namespace course::device
