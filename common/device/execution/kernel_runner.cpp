#include "device/execution/kernel_runner.hpp"

#include "binary/names.hpp"
#include "device/execution/device_runtime.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace course::device {
namespace {

constexpr unsigned seconds_between_progress_notes = 5;

Error error_of(sim::Fault fault) {
  switch (fault) {
    case sim::Fault::invalid_address_space:
      return Error::invalid_address_space;
    case sim::Fault::misaligned_address:
      return Error::misaligned_address;
    case sim::Fault::illegal_instruction:
      return Error::illegal_instruction;
    case sim::Fault::assertion:
      return Error::assert;
    case sim::Fault::trap:
      return Error::launch_failure;
    default:
      return Error::illegal_address;
  }
}

/// In host code, the name of a `__device__` variable means its shadow, which kernels cannot reach.
void explain_shadow_variables(const Libraries& libraries, const KernelTask& task,
                              sim::Finding& finding) {
  for (std::size_t offset = 0; offset + 8 <= task.arguments.size(); offset += 8) {
    sim::Address word = 0;
    std::memcpy(&word, &task.arguments[offset], sizeof word);
    if (const Variable* variable = libraries.shadowed_at(word)) {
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
void explain_work_queued_beside(const std::vector<const Operation*>& others,
                                sim::Finding& finding) {
  if (!finding.is_endless_wait) return;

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

/// Host code that is compiled with -ftrivial-auto-var-init=pattern, as `run` does, starts each
/// local variable with bytes of 0xfe. A whole word of those in a struct is a member that was never
/// set.
std::vector<std::size_t> unset_words_in(const KernelTask& task) {
  constexpr std::uint32_t pattern = 0xfefefefe;
  static_assert(sizeof pattern == sim::Launch::argument_word_bytes);
  std::vector<std::size_t> offsets;
  for (const sim::Parameter& parameter : task.kernel.code->struct_parameters) {
    if (parameter.offset % sizeof pattern != 0) continue;
    for (std::size_t at = 0; at + sizeof pattern <= parameter.bytes; at += sizeof pattern) {
      if (std::memcmp(&task.arguments[parameter.offset + at], &pattern, sizeof pattern) == 0)
        offsets.push_back(parameter.offset + at);
    }
  }
  return offsets;
}

}  // namespace

sim::Launch KernelRunner::launch_of(const Operation& operation, const KernelTask& task) const {
  const binary::Gpu& gpu = *settings_.gpu;
  sim::Launch launch;
  launch.kernel = task.kernel.code;
  launch.grid = task.grid;
  launch.block = task.block;
  launch.cluster = task.cluster;
  if (!task.cluster && task.kernel.needs().needs_clusters)
    unsupported("a graph's node that lacks the size of cluster that its kernel asks for");
  launch.dynamic_shared_bytes = task.dynamic_shared_bytes;
  launch.arguments = task.arguments;
  launch.unset_argument_words = unset_words_in(task);
  launch.cooperative = task.cooperative;
  launch.launched_at = operation.site;
  launch.multiprocessors = gpu.multiprocessors;
  launch.resident_blocks = task.resident_blocks;
  launch.heap_bytes = context_.limits[Context::heap_limit];
  launch.stack = task.kernel.stack_limit(context_.limits[Context::stack_limit]);
  launch.movable_registers = task.kernel.movable_registers();
  launch.warps_per_multiprocessor = gpu.max_threads_per_sm / gpu.warp_size;
  launch.start_cycle = static_cast<std::uint64_t>(operation.start_us * gpu.clock_khz / 1e3);
  launch.start_nanoseconds = static_cast<std::uint64_t>(operation.start_us * 1e3);
  launch.clock_khz = gpu.clock_khz;
  launch.cores = settings_.cores;
  if (settings_.quiet) return launch;
  launch.on_progress = [&task, seconds = 0U](std::uint64_t blocks) mutable {
    if (++seconds % seconds_between_progress_notes != 0) return;
    Report::print(fmt::format("note: {} has finished {} of {} after {} s\n", task.kernel.code->name,
                              blocks, support::counted(task.grid.count(), "block"), seconds));
  };
  return launch;
}

void KernelRunner::run(Operation& operation, const std::vector<const Operation*>& concurrent,
                       bool want_footprint) {
  const auto& task = std::get<KernelTask>(operation.task);
  if (task.injected_fault != Error::none) {
    fault = {{task.injected_fault}, true};
    return;
  }
  sim::Launch launch = launch_of(operation, task);
  if (options.sampled_run) {
    launch.sampling = options.sampled_run->next_launch();
    launch.want_profile = true;
  } else {
    launch.want_footprint = want_footprint;
    launch.want_profile = options.profiling || settings_.print_profile;
    launch.max_touches = options.profiling ? options.max_touches : 0;
    launch.stragglers = options.stragglers;
  }
  launch.want_activity = timer_.wants_activity(operation, launch);
  launch.stop = &stop.requested;
  if (complete_launch) complete_launch(launch);

  signals_.renew();
  stop.kernel_running = true;
  DeviceRuntime runtime(task, settings_, context_, libraries_, timer_, profile_totals_);
  sim::LaunchResult result = simulate_or_sample(operation, launch, runtime);
  stop.kernel_running = false;
  if (options.sampled_run) options.sampled_run->note_launch(result);
  if (!task.kernel.needs().calls_runtime) runtime.note_grid(launch, result);
  clock_.run_kernel(operation, runtime.time() ? *runtime.time() : timer_.rough_time(result));
  take_result(operation, concurrent, result);
  keep_sampled_results_from(operation);
}

sim::LaunchResult KernelRunner::simulate(const KernelTask& task, const sim::Launch& launch,
                                         DeviceRuntime& runtime) {
  const auto afresh = [&](const sim::Launch& to_run, sim::Memory& memory) {
    return task.kernel.needs().calls_runtime ? sim::run_with_children(to_run, memory, runtime)
                                             : runtime.run_grid(to_run, memory);
  };
  return settings_.replays ? cache.run(launch, afresh) : afresh(launch, memory_);
}

sim::LaunchResult KernelRunner::simulate_or_sample(const Operation& operation, sim::Launch& launch,
                                                   DeviceRuntime& runtime) {
  const auto& task = std::get<KernelTask>(operation.task);
  if (!settings_.print_profile || launch.sampling) return simulate(task, launch, runtime);
  if (task.kernel.needs().calls_runtime || task.cooperative) {
    end_if_sampled();
    return simulate(task, launch, runtime);
  }
  if (!oversized_.is_sampling()) {
    const auto unwatched = launch.on_progress;
    try {
      oversized_.watch(launch);
      return simulate(task, launch, runtime);
    } catch (const OversizedLaunches::TooSlow&) {
      oversized_.begin_sampling(operation);
      launch.on_progress = unwatched;
    }
  }
  launch.sampling = OversizedLaunches::sampling(!launch.want_activity && timer_.knows(launch));
  launch.want_footprint = false;
  sim::LaunchResult result = simulate(task, launch, runtime);
  result.output.clear();
  return result;
}

void KernelRunner::keep_sampled_results_from(const Operation& operation) {
  if (oversized_.would_show_results(operation)) end_if_sampled();
}

void KernelRunner::end_if_sampled() {
  if (!oversized_.is_sampling()) return;
  publish_findings();
  publish_profiles();
  report_.end_unsupported(oversized_.what_is_missing());
}

void KernelRunner::take_result(Operation& operation,
                               const std::vector<const Operation*>& concurrent,
                               sim::LaunchResult& result) {
  const auto& task = std::get<KernelTask>(operation.task);
  operation.footprint = Footprint(result);
  operation.output = std::move(result.output);
  if (result.profile && operation.traced) {
    operation.traced->launch->profile = std::move(*result.profile);
  }
  for (sim::Finding& finding : result.findings) {
    if (finding.kind == sim::FindingKind::invalid_pointer)
      explain_shadow_variables(libraries_, task, finding);
    if (result.fault == sim::Fault::deadlock) explain_work_queued_beside(concurrent, finding);
    if (finding.kind == sim::FindingKind::uninitialized || holds_findings()) {
      held_.push_back(std::move(finding));
    } else {
      report_.add(std::move(finding));
    }
  }
  for (model::Diagnostic& note : result.notes) add_note(std::move(note));
  if (result.fault != sim::Fault::none || stop.requested) {
    print_kernel_output(operation);
    end_failed_kernel(operation, result);
  } else if (const std::string remark = support::trim(result.error_output); !remark.empty()) {
    report_.note({model::DiagnosticKind::output_dropped, remark, {operation.site.location()}});
  }
}

/// Only the first NaN or infinity is noted, since later kernels make more from it. Any other note
/// is given once for its lines, though its words may differ from launch to launch.
void KernelRunner::add_note(model::Diagnostic note) {
  const bool repeats = std::ranges::any_of(report_.notes(), [&](const model::Diagnostic& earlier) {
    return earlier.kind == note.kind &&
           (note.kind == model::DiagnosticKind::non_finite || earlier.locations == note.locations);
  });
  if (!repeats) report_.note(std::move(note));
}

/// Ends the run if the kernel was stopped or is deadlocked. Otherwise sets the sticky error.
void KernelRunner::end_failed_kernel(const Operation& operation, const sim::LaunchResult& result) {
  const std::string last_words = support::trim(result.error_output);
  const std::string launched = describe_with_line(operation);
  if (stop.requested || result.fault == sim::Fault::deadlock) publish_findings();
  if (stop.requested) {
    const bool lists_threads = support::contains(last_words, "\n");
    report_.end_on_request(fmt::format("the host was waiting for {}.{}", launched,
                                       lists_threads ? "\n" + last_words : ""),
                           stop.signal);
  }
  if (result.fault == sim::Fault::stopped) {
    report_.end_stopped(
        fmt::format("{} is too large.\n{}", support::capitalized(launched), last_words), 0);
  }
  if (result.fault == sim::Fault::deadlock) report_.end_at_finding();
  if (result.fault == sim::Fault::assertion) Report::print(last_words + "\n");
  fault = {{error_of(result.fault),
            support::trim(support::capitalized(launched) + " failed. " + last_words),
            "A failed kernel spoils every later call, so look at the kernel and not at this call.",
            {operation.site.location()}},
           !result.findings.empty()};
  fault->error_name = std::get<KernelTask>(operation.task).api->error_name(fault->failure.code);
}

void print_kernel_output(Operation& operation) {
  std::fwrite(operation.output.data(), 1, operation.output.size(), stdout);
  operation.output = {};
}

void KernelRunner::publish_profiles() { report_.add_profiles(profile_totals_.kernels()); }

void KernelRunner::publish_findings() {
  for (sim::Finding& finding : std::exchange(held_, {})) report_.add(std::move(finding));
}

void KernelRunner::report_unseen_fault() {
  if (!fault || std::exchange(fault->explained, true)) return;
  report_.add({sim::FindingKind::api_error,
               fmt::format("a kernel failed with {}, and no call waited to find that out",
                           fault->error_name),
               fault->failure.related, fault->failure.why,
               "Call cudaDeviceSynchronize after the launch, and check its result."});
}

}  // namespace course::device
