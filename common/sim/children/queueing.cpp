// The calls with which a grid adds work to its family.

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "sim/children/family.hpp"
#include "sim/children/private_pointers.hpp"
#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

/// On a GPU, a thread launches no faster than short children end: one of them made 6,000 launches
/// with 2,048 slots. Threads that launch side by side do fill the slots. Here no child ends before
/// its parent, so only a thread's first launches take slots.
constexpr std::uint32_t launches_in_flight_for_thread = 32;
constexpr std::size_t most_pending = std::size_t{1} << 19;

constexpr const char* cure_for_pending =
    "Launch fewer and larger children, or raise the limit on the host before the launch: "
    "cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, count).";

}  // namespace

bool Family::claim_slot(const LibraryCall& call, bool is_tail) {
  const std::size_t limit = services.pending_launch_limit();
  const bool takes_slot =
      is_tail || ++grid_->queued_by_thread[{call.warp.block.index, call.warp.thread(call.lane)}] <=
                     launches_in_flight_for_thread;
  if (schedule_.slots_taken() >= limit) {
    const std::uint32_t nesting = grid_->work.nesting;
    if (!is_deep(grid_->work)) {
      throw CallFailure{RuntimeError::pending_count_exceeded,
                        fmt::format("{} launches were pending already, which is the limit. This "
                                    "one did not run.",
                                    limit),
                        cure_for_pending};
    }
    throw CallFailure{
        RuntimeError::pending_count_exceeded,
        fmt::format("The recursion was {} launches deep. Each is pending until its "
                    "children have ended, and the limit is {}.",
                    nesting, limit),
        "Check that the recursion reaches its base case. If it does, launch each step "
        "into cudaStreamTailLaunch, where its parent no longer counts."};
  }
  if (schedule_.pending() >= most_pending)
    throw Unsupported(fmt::format("more than {} pending launches from kernels", most_pending));
  if (schedule_.pending() == limit) {
    report(call, FindingKind::api_misuse, "launches from this kernel may fail on a GPU",
           fmt::format("More than {} are pending unless the first have ended by then.", limit),
           cure_for_pending);
  }
  return takes_slot;
}

Work& Family::queue(const LibraryCall& call, std::uint64_t stream) {
  if (root_.sampling) throw Unsupported("launches from a kernel of which only a sample runs");
  const bool takes_slot = claim_slot(call, stream == GridStreams::tail_stream);
  Warp& warp = call.warp;
  HappensBefore& happens_before = warp.block.happens_before;
  // Past the race detector's limits, which get a remark, the parent's accesses count as ordered.
  if (happens_before.exhausted() || warp.core.checks.clocks.abandoned) conflicts_.forget();
  const std::span<const SignalEvent> signals = conflicts_.signals().read_by(warp.block.index);
  Work& work = work_.emplace_back();
  work.id = work_.size() - 1;
  work.takes_slot = takes_slot;
  work.origin = {.actor = warp.actor(call.instruction, call.lane),
                 .tick = happens_before.epoch(happens_before.stamp(), 0).tick,
                 .clock_anchor = warp.core.checks.clocks.factory.anchor(),
                 .past = happens_before.past_of_launch(warp.index, call.lane),
                 .signals = {signals.begin(), signals.end()}};
  const std::vector<Work*> predecessors = grid_->streams.place(work, stream);
  work.attach_to(grid_->work);
  schedule_.add(work, predecessors);
  ++warp.core.changes;
  return work;
}

void Family::check_arguments(const LibraryCall& call, const Kernel& kernel, GridTask& task) {
  for (const Parameter& parameter : kernel.parameters) {
    const std::size_t end = parameter.offset + parameter.bytes;
    for (std::size_t at = align_up(parameter.offset, 8); at + 8 <= end; at += 8) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &task.arguments[at], sizeof bits);
      const auto memory = private_memory_at(call.warp, bits);
      if (!memory) continue;
      task.has_private_pointer = true;
      report(call, FindingKind::invalid_pointer, "a child is given a pointer to " + *memory,
             fmt::format("passed it to {} in argument {}.", kernel.name,
                         &parameter - kernel.parameters.data() + 1),
             cure_for_private_pointer);
    }
  }
}

void Family::check_for_endless_tails(const LibraryCall& call, const LaunchShape& shape,
                                     const GridTask& task) {
  const Launch& own = grid_->launch;
  if (shape.kernel != own.kernel || shape.grid != own.grid || shape.block != own.block) return;
  const auto [known, added] = steering_.try_emplace(own.kernel);
  if (added) known->second = steering_of(*own.kernel);
  const bool has_same_arguments = std::ranges::all_of(own.kernel->parameters, [&](Parameter each) {
    return std::memcmp(&task.arguments[each.offset], &own.arguments[each.offset], each.bytes) == 0;
  });
  if (known->second > (has_same_arguments ? Steering::arguments : Steering::nothing)) return;
  report(
      call, FindingKind::sync, fmt::format("the recursion of {} never ends", own.kernel->name),
      known->second == Steering::nothing
          ? "launched the kernel again, and neither an argument nor memory decides whether it does."
          : "launched the kernel again with the same arguments, which alone decide whether it "
            "does.",
      "Give the recursion a base case that returns before the launch, and pass arguments that "
      "come closer to it.");
  throw Abort{Fault::deadlock};
}

void Family::launch(const LibraryCall& call, const LaunchShape& shape, GridTask task,
                    std::uint64_t stream) {
  Launch fitted{.kernel = shape.kernel,
                .grid = shape.grid,
                .block = shape.block,
                .dynamic_shared_bytes = shape.dynamic_shared_bytes};
  services.fit(fitted);
  task.dynamic_shared_bytes = shape.dynamic_shared_bytes;
  task.resident_blocks = fitted.resident_blocks;
  task.stack = fitted.stack;
  check_arguments(call, *shape.kernel, task);
  if (stream == GridStreams::tail_stream) check_for_endless_tails(call, shape, task);
  Work& work = queue(call, stream);
  work.kernel = shape.kernel;
  work.grid = fitted.grid;
  work.block = fitted.block;
  work.task = std::make_unique<std::variant<GridTask, TransferTask>>(std::move(task));
}

void Family::queue_transfer(const LibraryCall& call, const TransferTask& task,
                            std::uint64_t stream) {
  Work& work = queue(call, stream);
  work.is_copy = task.is_copy();
  work.task = std::make_unique<std::variant<GridTask, TransferTask>>(task);
}

}  // namespace course::sim
