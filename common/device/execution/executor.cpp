#include "device/execution/executor.hpp"

#include "device/base/tool.hpp"
#include "device/checks/stream_conflicts.hpp"
#include "device/execution/routine_run.hpp"
#include "device/execution/transfer.hpp"
#include "sim/host_sharing.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace course::device {
namespace {

/// Up to this many buffers, it costs little to prepare them all for each kernel.
constexpr std::size_t few_buffers = 16;
constexpr std::size_t max_recorded_launches = 1 << 16;

bool reads_host_flag(const Operation& kernel) {
  return std::ranges::any_of(kernel.footprint.host_visible(),
                             [](const Access& access) { return access.atomic && !access.write; });
}

void mark_done(Operation& operation) {
  operation.state = Operation::State::done;
  if (!operation.traced) return;
  operation.traced->start_us = operation.start_us;
  operation.traced->end_us = operation.end_us;
}

}  // namespace

void Executor::arm_watch() {
  // The host and a suspended kernel signal each other in an order that cannot be followed here.
  if (polling_.suspended() != nullptr) return parts_.watch.lift();
  if (!parts_.watched.empty()) parts_.signals.renew();
  parts_.watch.arm();
  if (parts_.watch.misses_reads_of_edges()) {
    parts_.missing_waits.note_cut_short(
        "Queued work may write memory from cudaHostRegister that shares its first or last page "
        "with "
        "other data. The simulator cannot see the host read those bytes too early. It can if the "
        "range starts and ends at a page boundary, or comes from cudaMallocHost.");
  }
}

void Executor::return_to_program() {
  parts_.kernels.cache.forget_contents();
  parts_.threads.set_passive(false);
  parts_.host_access.settle(false);
  arm_watch();
}

void Executor::prepare(Operation& operation) {
  if (std::holds_alternative<KernelTask>(operation.task)) parts_.meter.note_queued_launch();
  parts_.watched.add_queued(operation);
}

void Executor::open_memory(const Operation& operation) {
  const auto* launch = std::get_if<KernelTask>(&operation.task);
  const auto* routine = std::get_if<RoutineTask>(&operation.task);
  const bool may_use_any = routine != nullptr && routine->loads_pointers;
  const bool opens_all =
      may_use_any || (launch != nullptr && parts_.watch.protected_runs() <= few_buffers);
  parts_.watch.lift(opens_all ? all_addresses : AddressRange{});
  UntouchedPages& untouched = parts_.buffers.untouched;
  const bool scans_all =
      may_use_any ||
      (launch != nullptr && (untouched.size() <= few_buffers ||
                             sim::host_sharing_of(*launch->kernel.code).loads_pointers));
  bool is_scanned = !scans_all || untouched.scan_all();
  const sim::Allocation* last = nullptr;
  for (const Access& access : operation.host_visible) {
    parts_.watch.lift({access.begin, access.end});
    if (!scans_all && std::exchange(last, access.allocation) != access.allocation) {
      is_scanned &= untouched.scan(*access.allocation);
    }
  }
  if (is_scanned) return;
  parts_.report.note({model::DiagnosticKind::check_cut_short,
                      "The check for uninitialized managed memory was cut short. After this many "
                      "launches, pages that nothing has touched count as written."});
}

void Executor::assume_written(const Operation& kernel) {
  UntouchedPages& untouched = parts_.buffers.untouched;
  if (kernel.may_use_any_host_visible) untouched.assume_all_written();
  for (const Access& access : kernel.host_visible) untouched.assume_written(*access.allocation);
}

bool Executor::wants_footprint(const Operation& kernel, FootprintNeed need) {
  if (need == FootprintNeed::certain || parts_.host_access.has_touches_for(kernel)) return true;
  if (need == FootprintNeed::none) return false;
  if (!kernel.host_visible.empty() || kernel.may_use_any_host_visible) return true;
  // A benchmark repeats one launch, most likely on the same bytes, and need not be slowed down.
  if (recorded_launches_.size() == max_recorded_launches) recorded_launches_.clear();
  return need == FootprintNeed::possible &&
         recorded_launches_.insert(hash_of(std::get<KernelTask>(kernel.task))).second;
}

void Executor::run_kernel(Operation& kernel, const Queue& queue, FootprintNeed need) {
  const bool want_footprint = wants_footprint(kernel, need);
  if (!want_footprint && need != FootprintNeed::none) parts_.history.add_gap(kernel.epoch());
  // Another thread may write data, and then set a flag, just as the kernel starts.
  const bool host_runs_too =
      kernel.may_wait_for_host &&
      (parts_.buffers.untouched.size() != 0 || parts_.host_access.has_touches_for(kernel)) &&
      parts_.threads.others() != HostThreads::Others::none;
  if (host_runs_too) assume_written(kernel);
  if (polling_.start(kernel, queue, want_footprint)) {
    if (host_runs_too && reads_host_flag(kernel)) parts_.host_access.order_touches_before(kernel);
    return;
  }
  kernel.state = Operation::State::suspended;
  assume_written(kernel);
  parts_.watch.lift();
}

void Executor::run_other(Operation& operation) {
  auto& sampled_run = parts_.kernels.options.sampled_run;
  if (!sampled_run || sampled_run->admits(operation.task)) transfer(operation, parts_.report);
  parts_.clock.run_other(operation);
  if (!operation.footprint.empty()) parts_.meter.note_finished_transfer();
}

void Executor::run(Operation& operation, const Queue& queue, FootprintNeed need) {
  if (!std::holds_alternative<KernelTask>(operation.task) &&
      !std::holds_alternative<Marker>(operation.task))
    parts_.kernels.cache.forget_contents();
  if (!std::holds_alternative<KernelTask>(operation.task))
    parts_.kernels.keep_sampled_results_from(operation);
  open_memory(operation);
  operation.end_us = operation.start_us;
  if (parts_.tool != nullptr && !parts_.kernels.fault) parts_.tool->on_operation_start(operation);
  if (const auto* pool = std::get_if<PoolTask>(&operation.task); pool != nullptr && pool->frees) {
    const Buffer* buffer = parts_.buffers.starting_at(pointer_to(pool->allocation->address));
    if (buffer != nullptr && !buffer->owned_by_graph) {
      parts_.buffers.release(*pool->allocation, operation.site);
    }
  } else if (std::holds_alternative<KernelTask>(operation.task)) {
    if (!parts_.kernels.fault) run_kernel(operation, queue, need);
  } else if (std::holds_alternative<RoutineTask>(operation.task)) {
    const bool want_footprint = need != FootprintNeed::none || parts_.tool != nullptr ||
                                !parts_.buffers.host_visible().empty();
    if (!parts_.kernels.fault) {
      RoutineRun(operation, parts_.kernels, parts_.meter, want_footprint).run(parts_.clock);
    }
  } else if (!parts_.kernels.fault) {
    run_other(operation);
  }
  if (operation.state != Operation::State::suspended)
    finish(operation, need != FootprintNeed::none);
}

void Executor::resume(Operation& operation, bool last_chance) {
  if (!polling_.resume(operation, last_chance)) return;
  parts_.host_access.order_touches_before(operation);
  finish(operation, true);
  const sim::Location call = operation.site.location();
  parts_.missing_waits.note_cut_short(
      fmt::format(
          "{}{} polls memory that the host may write, and the host's accesses were not checked "
          "while it ran.",
          support::capitalized(describe(operation.task)), at(call)),
      call);
}

void Executor::finish(Operation& operation, bool may_overlap) {
  mark_done(operation);
  if (parts_.tool != nullptr) parts_.tool->on_operation_end(operation);
  parts_.host_access.check_touches(operation);
  if (may_overlap) {
    check_against_history(operation, parts_.history, parts_.uses, parts_.missing_waits);
    parts_.history.add(operation, parts_.uses);
  }
  parts_.watched.note_done(operation);
  operation.footprint = {};
}

void Executor::call_host_function(Operation& operation, Queue& queue) {
  operation.state = Operation::State::running;
  operation.end_us = operation.start_us;
  if (parts_.tool != nullptr) parts_.tool->on_operation_start(operation);
  arm_watch();
  parts_.host_access.set_host_function(&operation);
  const bool was_passive = parts_.threads.set_passive(false);
  this_thread.in_host_function = true;
  parts_.lock.unlock();
  std::get<HostTask>(operation.task).function();
  parts_.lock.lock();
  parts_.kernels.cache.forget_contents();
  this_thread.in_host_function = false;
  parts_.threads.set_passive(was_passive);
  parts_.host_access.set_host_function(nullptr);
  parts_.host_access.collect_touches(queue);
  mark_done(operation);
  host_function_ended_.notify_all();
}

void Executor::await_host_function(const Operation& operation) {
  host_function_ended_.wait(parts_.lock, [&] { return operation.done(); });
}

void Executor::note_wait(Epoch last) {
  parts_.kernels.cache.forget_contents();
  parts_.watched.note_wait(last);
  recorded_launches_.clear();
}

void Executor::note_idle() {
  parts_.history.clear();
  parts_.host_access.note_idle();
}

}  // namespace course::device
