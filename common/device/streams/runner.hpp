/// \file
/// What the queue needs from whoever carries out its work. The queue decides only when work runs.
#pragma once

#include "device/work/operation.hpp"

namespace course::device {

class Queue;

/// How much the checks need the footprint of a kernel, which takes time to collect.
enum class FootprintNeed {
  none,      ///< No other work can overlap the kernel
  unlikely,  ///< Only work in a stream that does not exist yet could overlap it
  /// As `unlikely`, but the kernel is far behind in a long queue, so there is more time for that.
  possible,
  certain,
};

class Runner {
 public:
  /// Fills in what an operation that is being queued may do with pinned and managed memory.
  virtual void prepare(Operation& operation) = 0;
  /// Carries out any operation but a host function, and marks it done or suspended.
  virtual void run(Operation& operation, const Queue& queue, FootprintNeed need) = 0;
  /// Calls a host function and marks it done. Other threads may use the queue meanwhile.
  virtual void call_host_function(Operation& operation, Queue& queue) = 0;
  /// Returns once another thread has finished calling this host function.
  virtual void await_host_function(const Operation& operation) = 0;
  /// Prints what a kernel gave to printf, which a GPU holds back until the host waits.
  virtual void print_output(Operation& operation) = 0;

  /// Gives the program's other threads a moment, in which they may use the queue. False if none of
  /// them will ever write what a suspended kernel waits for.
  virtual bool pause_for_host() = 0;
  /// Continues a suspended kernel until it is done or suspended again. After its `last_chance`, a
  /// wait that the kernel cannot end by itself is a deadlock.
  virtual void resume(Operation& operation, bool last_chance) = 0;

  /// The host has now waited for a chain up to this operation.
  virtual void note_wait(Epoch last) = 0;
  /// The host has now waited for everything.
  virtual void note_idle() = 0;

  /// A kernel's finding of uninitialized memory is held back until the rest of the queue has run,
  /// since its cause may be a missing wait for work that is still there.
  [[nodiscard]] virtual bool holds_findings() const = 0;
  virtual void publish_findings() = 0;

 protected:
  ~Runner() = default;
};

}  // namespace course::device
