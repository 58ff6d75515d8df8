#include "cudart/checks/host_access.hpp"

#include "cudart/checks/stream_conflicts.hpp"
#include "cudart/core/runtime.hpp"
#include "cudart/core/signals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <span>

namespace course::cudart {
namespace {

constexpr std::size_t bytes_searched_for_pointers = 256, max_buffers_followed = 64;
constexpr std::size_t max_batches_of_touches = 256;

void add_buffers_named_in(std::span<const std::byte> bytes, std::vector<sim::Allocation*>& found) {
  for (std::size_t i = 0; i + 8 <= bytes.size() && found.size() < max_buffers_followed; i += 8) {
    const void* pointer = nullptr;
    std::memcpy(&pointer, &bytes[i], sizeof pointer);
    sim::Allocation* const buffer = runtime().buffers.holding(pointer);
    if (buffer != nullptr && !buffer->freed && std::ranges::count(found, buffer) == 0) {
      found.push_back(buffer);
    }
  }
}

void add_watched(const Access& access, std::vector<WatchedRange>& pages,
                 std::vector<WatchedRange>& edges) {
  const sim::Allocation& buffer = *access.allocation;
  if (buffer.freed) return;
  if (buffer.kind != sim::MemoryKind::registered) {
    pages.push_back({access.begin, access.end, access.write});
    return;
  }
  // The first and last pages of registered memory hold other things too.
  const sim::Address end = buffer.address + buffer.bytes;
  const sim::Address own_begin =
      std::clamp(buffer.address + -buffer.address % page_bytes(), access.begin, access.end);
  const sim::Address own_end = std::clamp(end - end % page_bytes(), own_begin, access.end);
  if (access.begin < own_begin) edges.push_back({access.begin, own_begin});
  if (own_begin < own_end) pages.push_back({own_begin, own_end, access.write});
  if (own_end < access.end) edges.push_back({own_end, access.end});
}

void report_unwaited_touch(const Operation& operation, const Conflict& conflict,
                           const CallSite& touched_at) {
  const sim::Location queued = operation.site.location();
  if (!is_new_missing_wait(queued, touched_at.location())) return;
  const sim::Allocation& buffer = *conflict.ours.allocation;
  const bool is_kernel = std::holds_alternative<KernelTask>(operation.task);
  runtime().report.add(
      {sim::FindingKind::missing_wait,
       fmt::format("the host {} memory that {} {}, without waiting for it",
                   conflict.theirs.write ? "writes" : "reads", describe(operation.task),
                   verb_of(operation, conflict.ours)),
       {touched_at.location(), operation.footprint.location(conflict.ours), queued},
       fmt::format("Both use byte {} of {}. The {}{} only queues the work, and returns at once.",
                   conflict.address() - buffer.address, describe(buffer),
                   is_kernel ? "launch" : "call", at(queued)),
       fmt::format("Wait before the host touches those bytes: call {}.",
                   operation.lane == Lane::legacy_stream
                       ? "cudaDeviceSynchronize"
                       : "cudaStreamSynchronize on that stream, or cudaEventSynchronize on an "
                         "event recorded after the work")});
}

}  // namespace

std::vector<Access> host_visible_reach(const Operation& operation) {
  Runtime& state = runtime();
  const auto* launch = std::get_if<KernelTask>(&operation.task);
  if (launch == nullptr || !state.buffers.any_host_visible()) {
    return operation.footprint.host_visible();
  }
  state.watch.lift();
  state.buffers.notice_host_writes();
  std::vector<sim::Allocation*> found;
  add_buffers_named_in(launch->arguments, found);
  for (const auto& [symbol, variable] : launch->kernel.function->module->managed) {
    found.push_back(variable);
  }
  std::vector<Access> reach;
  for (std::size_t i = 0; i < found.size(); ++i) {
    sim::Allocation* const buffer = found[i];
    if (!buffer->written.untouched()) {
      add_buffers_named_in({buffer->data, std::min(buffer->bytes, bytes_searched_for_pointers)},
                           found);
    }
    if (is_host_visible(*buffer)) {
      reach.push_back({buffer->address, buffer->address + buffer->bytes, buffer, true});
    }
  }
  return reach;
}

void watch_unwaited_memory() {
  Runtime& state = runtime();
  std::vector<WatchedRange> pages, edges;
  // A host function may touch what the work before it used.
  if (state.buffers.any_host_visible() && state.executor.host_functions_running == 0) {
    for (const auto& operation : state.queue.operations()) {
      if (operation->waited()) continue;
      for (const Access& access : operation->host_visible) add_watched(access, pages, edges);
    }
  }
  if (!pages.empty()) claim_signals();
  state.watch.watch(std::move(pages), std::move(edges));
}

void collect_host_touches() {
  Runtime& state = runtime();
  HostTouches seen = state.watch.take();
  if (seen.touches.empty()) return;
  const auto batch = std::make_shared<const HostTouches>(std::move(seen));
  for (const auto& operation : state.queue.operations()) {
    if (operation->waited() || operation->host_visible.empty()) continue;
    if (operation->host_touches.size() < max_batches_of_touches) {
      operation->host_touches.push_back(batch);
    }
    if (operation->done()) check_host_touches(*operation);
  }
}

void check_host_touches(Operation& operation) {
  const auto batches = std::exchange(operation.host_touches, {});
  // A kernel that polls a flag which the host sets has its own way of waiting.
  for (const auto& batch : batches) {
    for (const HostTouch& touch : batch->touches) {
      if (touch.write && operation.footprint.reads_atomically(touch.address)) return;
    }
  }
  for (const auto& batch : batches) {
    for (const auto& [address, write, site] : batch->touches) {
      // A host that keeps asking whether the work is done may read its progress meanwhile.
      const bool atomic = !write && operation.queries > 1;
      if (const auto conflict =
              operation.footprint.conflict_with(Access{address, address + 1, {}, write, atomic})) {
        report_unwaited_touch(operation, *conflict, batch->sites[site]);
        return;
      }
    }
  }
}

}  // namespace course::cudart
