#include "cudart/core/executor.hpp"

#include "binary/names.hpp"
#include "cudart/core/runtime.hpp"
#include "cudart/core/signals.hpp"
#include "cudart/core/transfer.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace course::cudart {
namespace {

constexpr unsigned seconds_between_progress_notes = 5;

cudaError_t error_of(sim::Fault fault) {
  switch (fault) {
    case sim::Fault::misaligned_address:
      return cudaErrorMisalignedAddress;
    case sim::Fault::assertion:
      return cudaErrorAssert;
    case sim::Fault::trap:
      return cudaErrorLaunchFailure;
    default:
      return cudaErrorIllegalAddress;
  }
}

sim::Launch launch_of(const Operation& operation, const KernelTask& task) {
  const Runtime& state = runtime();
  const binary::Gpu& gpu = *state.settings.gpu;
  sim::Launch launch;
  launch.kernel = task.kernel.code;
  launch.grid = task.grid;
  launch.block = task.block;
  launch.dynamic_shared_bytes = task.dynamic_shared_bytes;
  launch.arguments = task.arguments;
  launch.cooperative = task.cooperative;
  launch.launched_at = operation.site;
  launch.multiprocessors = gpu.multiprocessors;
  launch.resident_blocks = task.resident_blocks;
  launch.heap_bytes = state.device.limits[cudaLimitMallocHeapSize];
  launch.start_cycle = static_cast<std::uint64_t>(operation.start_us * gpu.clock_khz / 1e3);
  launch.start_nanoseconds = static_cast<std::uint64_t>(operation.start_us * 1e3);
  launch.clock_khz = gpu.clock_khz;
  launch.cores = state.settings.cores;
  if (state.settings.quiet) return launch;
  launch.on_progress = [&task, seconds = 0U](std::uint64_t blocks) mutable {
    if (++seconds % seconds_between_progress_notes != 0) return;
    Report::print(fmt::format("note: {} has finished {} of {} after {} s\n", task.kernel.code->name,
                              blocks, support::counted(task.grid.count(), "block"), seconds));
  };
  return launch;
}

/// In host code a `__device__` variable names a stand-in, which kernels cannot reach.
void explain_host_stand_ins(const KernelTask& task, sim::Finding& finding) {
  for (std::size_t offset = 0; offset + 8 <= task.arguments.size(); offset += 8) {
    sim::Address word = 0;
    std::memcpy(&word, &task.arguments[offset], sizeof word);
    if (const Variable* variable = runtime().modules.shadowed_at(word)) {
      finding.cure = fmt::format(
          "The launch passes the address that {} has in host code, which is not its address on the "
          "GPU. Get that with cudaGetSymbolAddress, or use the variable by name in the kernel.",
          binary::demangle(variable->symbol));
    }
  }
}

std::string describe_with_line(const Operation& operation) {
  return describe(operation.task) + at(operation.site.location());
}

/// One kernel runs at a time, so a loop cannot see a flag that another stream's work would set.
void explain_work_queued_beside(const Operation& spinning, sim::Finding& finding) {
  if (!finding.is_endless_wait) return;
  const auto others = runtime().queue.concurrent_with(spinning);
  const auto queued = std::ranges::find_if_not(others, &Operation::done);
  if (queued == others.end()) return;
  finding.detail += fmt::format(
      " {} is queued beside this kernel and has not run: the simulator runs one at a time.",
      support::capitalized(describe_with_line(**queued)));
  finding.cure =
      "If the loop waits for that work, order the two with an event or put them in one stream. A "
      "GPU may run both at once, but CUDA does not promise to. " +
      finding.cure;
}

void finish_operation(Operation& operation) {
  operation.state = Operation::State::done;
  if (!operation.traced) return;
  operation.traced->start_us = operation.start_us;
  operation.traced->end_us = operation.end_us;
}

}  // namespace

void Executor::run(Operation& operation, bool want_footprint) {
  Runtime& state = runtime();
  state.watch.lift();
  state.buffers.notice_host_writes();
  operation.end_us = operation.start_us;
  if (const auto* pool = std::get_if<PoolTask>(&operation.task); pool != nullptr && pool->frees) {
    const Buffer* buffer = state.buffers.starting_at(pointer_to(pool->allocation->address));
    if (buffer != nullptr && !buffer->owned_by_graph) {
      state.buffers.release(*pool->allocation, operation.site);
    }
  } else if (const auto* kernel = std::get_if<KernelTask>(&operation.task)) {
    if (!fault) run_kernel(operation, *kernel, want_footprint);
  } else if (!fault) {
    if (!sampled_run || sampled_run->admits(operation.task)) transfer(operation);
    state.clock.run_other(operation);
  }
  operation.host_visible = operation.footprint.host_visible();
  finish_operation(operation);
}

void Executor::call_host_function(Operation& operation) {
  Runtime& state = runtime();
  state.watch.lift();
  operation.state = Operation::State::running;
  operation.end_us = operation.start_us;
  ++host_functions_running;
  // On a GPU it runs on a thread of its own, which has its own last error.
  const cudaError_t last_error = std::exchange(this_thread.last_error, cudaSuccess);
  this_thread.in_host_function = true;
  state.lock.unlock();
  std::get<HostTask>(operation.task).function();
  state.lock.lock();
  this_thread.in_host_function = false;
  this_thread.last_error = last_error;
  --host_functions_running;
  finish_operation(operation);
  state.host_function_ended.notify_all();
}

void Executor::run_kernel(Operation& operation, const KernelTask& task, bool want_footprint) {
  Runtime& state = runtime();
  if (task.injected_fault != cudaSuccess) {
    fault = {{task.injected_fault}, true};
    return;
  }
  sim::Launch launch = launch_of(operation, task);
  if (sampled_run) {
    launch.sampling = sampled_run->next_launch();
    launch.want_profile = true;
  } else {
    launch.want_footprint = want_footprint;
    launch.want_profile = profiling || state.settings.print_profile;
    launch.max_touches = profiling ? max_touches : 0;
    launch.stragglers = stragglers;
  }
  launch.stop = &stop;

  claim_signals();
  kernel_running = true;
  sim::LaunchResult result = sim::run(launch, state.memory);
  kernel_running = false;
  if (sampled_run) sampled_run->note_launch(result);
  state.clock.run_kernel(operation, result);
  take_result(operation, task, result);
}

void Executor::take_result(Operation& operation, const KernelTask& task,
                           sim::LaunchResult& result) {
  Runtime& state = runtime();
  operation.footprint = Footprint(result);
  operation.output = std::move(result.output);
  if (result.profile && state.settings.print_profile) {
    state.profile_totals.add(task.kernel.code->name, *result.profile);
  }
  if (result.profile && operation.traced) {
    operation.traced->launch->profile = std::move(*result.profile);
  }
  for (sim::Finding& finding : result.findings) {
    if (finding.kind == sim::FindingKind::invalid_pointer) explain_host_stand_ins(task, finding);
    if (result.fault == sim::Fault::deadlock) explain_work_queued_beside(operation, finding);
    if (finding.kind == sim::FindingKind::uninitialized || holds_findings()) {
      held_.push_back(std::move(finding));
    } else {
      state.report.add(std::move(finding));
    }
  }
  if (result.fault != sim::Fault::none || stop) {
    print_output(operation);
    end_failed_kernel(operation, result);
  } else if (const std::string remark = support::trim(result.error_output); !remark.empty()) {
    state.report.note({model::DiagnosticKind::output_dropped, remark, {operation.site.location()}});
  }
}

/// Ends the run, or leaves the fault that every later call gives.
void Executor::end_failed_kernel(const Operation& operation, const sim::LaunchResult& result) {
  Runtime& state = runtime();
  const std::string last_words = support::trim(result.error_output);
  const std::string launched = describe_with_line(operation);
  if (stop || result.fault == sim::Fault::deadlock) publish_findings();
  if (stop) {
    const bool lists_threads = support::contains(last_words, "\n");
    end_by_stop_request(fmt::format("the host was waiting for {}.{}", launched,
                                    lists_threads ? "\n" + last_words : ""));
  }
  if (result.fault == sim::Fault::stopped) {
    state.report.end_stopped(
        fmt::format("{} is too large.\n{}", support::capitalized(launched), last_words), 0);
  }
  if (result.fault == sim::Fault::deadlock) state.report.end_at_finding();
  if (result.fault == sim::Fault::assertion) Report::print(last_words + "\n");
  fault = {{error_of(result.fault),
            support::trim(support::capitalized(launched) + " failed. " + last_words),
            "A failed kernel spoils every later call, so look at the kernel and not at this call.",
            {operation.site.location()}},
           !result.findings.empty()};
}

void Executor::print_output(Operation& operation) {
  std::fwrite(operation.output.data(), 1, operation.output.size(), stdout);
  operation.output = {};
}

void Executor::publish_findings() {
  for (sim::Finding& finding : std::exchange(held_, {})) runtime().report.add(std::move(finding));
}

void Executor::report_unseen_fault() {
  if (!fault || std::exchange(fault->explained, true)) return;
  runtime().report.add({sim::FindingKind::api_error,
                        fmt::format("a kernel failed with {}, and no call waited to find that out",
                                    cudaGetErrorName(fault->failure.code)),
                        fault->failure.related, fault->failure.why,
                        "Call cudaDeviceSynchronize after the launch, and check its result."});
}

}  // namespace course::cudart
