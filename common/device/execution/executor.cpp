#include "device/execution/executor.hpp"

#include "device/checks/stream_conflicts.hpp"
#include "device/execution/transfer.hpp"

namespace course::device {
namespace {

void finish_operation(Operation& operation) {
  operation.state = Operation::State::done;
  if (!operation.traced) return;
  operation.traced->start_us = operation.start_us;
  operation.traced->end_us = operation.end_us;
}

}  // namespace

void Executor::prepare(Operation& operation) {
  operation.host_visible = host_access_.host_visible_reach(operation);
}

void Executor::run(Operation& operation, const std::vector<const Operation*>& concurrent,
                   bool want_footprint) {
  watch_.lift();
  buffers_.notice_host_writes();
  operation.end_us = operation.start_us;
  if (const auto* pool = std::get_if<PoolTask>(&operation.task); pool != nullptr && pool->frees) {
    const Buffer* buffer = buffers_.starting_at(pointer_to(pool->allocation->address));
    if (buffer != nullptr && !buffer->owned_by_graph) {
      buffers_.release(*pool->allocation, operation.site);
    }
  } else if (std::holds_alternative<KernelTask>(operation.task)) {
    if (!kernels_.fault) kernels_.run(operation, concurrent, want_footprint);
  } else if (!kernels_.fault) {
    auto& sampled_run = kernels_.options.sampled_run;
    if (!sampled_run || sampled_run->admits(operation.task)) transfer(operation, report_);
    clock_.run_other(operation);
  }
  operation.host_visible = operation.footprint.host_visible();
  finish_operation(operation);

  host_access_.check_touches(operation);
  for (const Operation* other : concurrent) {
    if (other->done()) check_concurrent(operation, *other, missing_waits_);
  }
}

void Executor::call_host_function(Operation& operation) {
  watch_.lift();
  operation.state = Operation::State::running;
  operation.end_us = operation.start_us;
  this_thread.in_host_function = true;
  lock_.unlock();
  std::get<HostTask>(operation.task).function();
  lock_.lock();
  this_thread.in_host_function = false;
  finish_operation(operation);
  host_function_ended_.notify_all();
}

void Executor::await_host_function(const Operation& operation) {
  host_function_ended_.wait(lock_, [&] { return operation.done(); });
}

}  // namespace course::device
