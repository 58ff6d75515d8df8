/// \file
/// What the queue needs from whoever carries out its work. The queue decides only when work runs.
#pragma once

#include "device/work/operation.hpp"

#include <vector>

namespace course::device {

class Runner {
 public:
  /// Fills in `host_visible` for an operation that is being queued.
  virtual void prepare(Operation& operation) = 0;
  /// Carries out any operation but a host function, and marks it done. Nothing orders it with those
  /// in `concurrent`. A kernel's footprint takes time to collect, and is not always wanted.
  virtual void run(Operation& operation, const std::vector<const Operation*>& concurrent,
                   bool want_footprint) = 0;
  /// Calls a host function and marks it done. Other threads may use the queue meanwhile.
  virtual void call_host_function(Operation& operation) = 0;
  /// Returns once another thread has finished calling this host function.
  virtual void await_host_function(const Operation& operation) = 0;
  /// Prints what a kernel gave to printf, which a GPU holds back until the host waits.
  virtual void print_output(Operation& operation) = 0;

  /// A kernel's finding of uninitialized memory is held back until the rest of the queue has run,
  /// since its cause may be a missing wait for work that is still there.
  [[nodiscard]] virtual bool holds_findings() const = 0;
  virtual void publish_findings() = 0;

 protected:
  ~Runner() = default;
};

}  // namespace course::device
