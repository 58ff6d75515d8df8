#include "device/checks/host_access.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <span>

namespace course::device {
namespace {

constexpr std::size_t bytes_searched_for_pointers = 256, max_buffers_followed = 64;
constexpr std::size_t max_batches_of_touches = 256;

/// Adds each live buffer that an aligned word of `bytes` points into.
void add_buffers_named_in(const Buffers& buffers, std::span<const std::byte> bytes,
                          std::vector<sim::Allocation*>& found) {
  for (std::size_t i = 0; i + 8 <= bytes.size() && found.size() < max_buffers_followed; i += 8) {
    const void* pointer = nullptr;
    std::memcpy(&pointer, &bytes[i], sizeof pointer);
    sim::Allocation* const buffer = buffers.holding(pointer);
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
  // The first and last pages of registered memory hold other data too, so they are not protected.
  const sim::Address end = buffer.address + buffer.bytes;
  const sim::Address own_begin =
      std::clamp(buffer.address + -buffer.address % page_bytes(), access.begin, access.end);
  const sim::Address own_end = std::clamp(end - end % page_bytes(), own_begin, access.end);
  if (access.begin < own_begin) edges.push_back({access.begin, own_begin});
  if (own_begin < own_end) pages.push_back({own_begin, own_end, access.write});
  if (own_end < access.end) edges.push_back({own_end, access.end});
}

void report_unwaited_touch(const Operation& operation, const Conflict& conflict,
                           const CallSite& touched_at, MissingWaits& missing_waits) {
  const sim::Location queued = operation.site.location();
  if (!missing_waits.is_new(queued, touched_at.location())) return;
  const sim::Allocation& buffer = *conflict.ours.allocation;
  const bool is_kernel = std::holds_alternative<KernelTask>(operation.task);
  missing_waits.add(
      {sim::FindingKind::missing_wait,
       fmt::format("the host {} memory that {} {}, without waiting for it",
                   conflict.theirs.write ? "writes" : "reads", describe(operation.task),
                   verb_of(operation, conflict.ours)),
       {touched_at.location(), operation.footprint.location(conflict.ours), queued},
       fmt::format("Both use byte {} of {}. The {}{} only queues the work, and returns at once.",
                   conflict.address() - buffer.address, describe(buffer),
                   is_kernel ? "launch" : "call", at(queued)),
       fmt::format("Wait before the host touches those bytes: call {}.",
                   operation.stream_kind == StreamKind::legacy
                       ? "cudaDeviceSynchronize"
                       : "cudaStreamSynchronize on that stream, or cudaEventSynchronize on an "
                         "event recorded after the work")});
}

}  // namespace

std::vector<Access> HostAccessCheck::host_visible_reach(const Operation& operation) {
  const auto* launch = std::get_if<KernelTask>(&operation.task);
  if (launch == nullptr || !buffers_.any_host_visible()) {
    return operation.footprint.host_visible();
  }
  watch_.lift();
  buffers_.notice_host_writes();
  std::vector<sim::Allocation*> found;
  add_buffers_named_in(buffers_, launch->arguments, found);
  for (const auto& [symbol, variable] : launch->kernel.function->library->managed) {
    found.push_back(variable);
  }
  std::vector<Access> reach;
  for (std::size_t i = 0; i < found.size(); ++i) {
    sim::Allocation* const buffer = found[i];
    if (!buffer->written.untouched()) {
      add_buffers_named_in(
          buffers_, {buffer->data, std::min(buffer->bytes, bytes_searched_for_pointers)}, found);
    }
    if (is_host_visible(*buffer)) {
      reach.push_back({buffer->address, buffer->address + buffer->bytes, buffer, true});
    }
  }
  return reach;
}

void HostAccessCheck::watch_unwaited_memory(const Queue& queue) {
  std::vector<WatchedRange> pages, edges;
  // Nothing is watched while a host function runs, since it may touch what earlier work used.
  const auto is_running = [](const Queue::Pointer& p) {
    return p->state == Operation::State::running;
  };
  if (buffers_.any_host_visible() && std::ranges::none_of(queue.operations(), is_running)) {
    for (const auto& operation : queue.operations()) {
      if (operation->waited()) continue;
      for (const Access& access : operation->host_visible) add_watched(access, pages, edges);
    }
  }
  if (!pages.empty()) signals_.renew();
  watch_.watch(std::move(pages), std::move(edges));
}

void HostAccessCheck::collect_touches(const Queue& queue) {
  HostTouches seen = watch_.take();
  if (seen.touches.empty()) return;
  const auto batch = std::make_shared<const HostTouches>(std::move(seen));
  for (const auto& operation : queue.operations()) {
    if (operation->waited() || operation->host_visible.empty()) continue;
    if (operation->host_touches.size() < max_batches_of_touches) {
      operation->host_touches.push_back(batch);
    }
    if (operation->done()) check_touches(*operation);
  }
}

void HostAccessCheck::check_touches(Operation& operation) {
  const auto batches = std::exchange(operation.host_touches, {});
  // If the kernel polls a flag that the host sets, the two synchronize by themselves, and their
  // other accesses cannot be judged here.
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
        report_unwaited_touch(operation, *conflict, batch->sites[site], missing_waits_);
        return;
      }
    }
  }
}

}  // namespace course::device
