#include "device/checks/watched_work.hpp"

#include "device/host/system_calls.hpp"
#include "sim/host_sharing.hpp"
#include "sim/texture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace course::device {
namespace {

constexpr std::size_t buffers_allowed_per_launch = 16;
/// With more accesses than this, an operation is watched from its first byte in each buffer to its
/// last.
constexpr std::size_t max_separate_accesses = 4096;
constexpr std::size_t max_done_ranges = 1 << 18;

Access whole(sim::Allocation& buffer) {
  return {buffer.address, buffer.address + buffer.bytes, &buffer, true};
}

std::vector<Access> limited(std::vector<Access> accesses) {
  if (accesses.size() <= max_separate_accesses) return accesses;
  std::vector<Access> spans;
  for (const Access& access : accesses) {
    if (!spans.empty() && spans.back().allocation == access.allocation &&
        spans.back().write == access.write && spans.back().end <= access.begin) {
      spans.back().end = access.end;
    } else {
      spans.push_back(access);
    }
  }
  return spans;
}

}  // namespace

void WatchedWork::add_ranges(const Access& access, Ranges& ranges) {
  const sim::Allocation& buffer = *access.allocation;
  if (buffer.freed) return;
  // The first and last pages of registered memory hold other data too, so they are not protected.
  AddressRange own{access.begin, access.end};
  if (buffer.kind == sim::MemoryKind::registered) {
    const sim::Address end = buffer.address + buffer.bytes;
    own.begin = std::clamp(pages_of({0, buffer.address}).end, access.begin, access.end);
    own.end = std::clamp(pages_of({end, end}).begin, own.begin, access.end);
  }
  if (access.begin < own.begin) ranges.push_back({{access.begin, own.begin}, access.write, true});
  if (own.end < access.end) ranges.push_back({{own.end, access.end}, access.write, true});
  if (own.begin == own.end) return;
  if (guard_system_calls_on(buffers_.surroundings_of(buffer), watch_)) {
    ranges.push_back({own, access.write});
  } else {
    missing_waits_.note_cut_short(
        "The program registers so many different ranges with cudaHostRegister that the host's "
        "accesses to the later ones are not watched.");
  }
}

bool WatchedWork::watch_every_buffer() {
  const auto& buffers = buffers_.host_visible();
  buffer_allowance_ += buffers_allowed_per_launch;
  if (kernels_using_any_ == 0) {
    if (buffers.size() > buffer_allowance_) return false;
    buffer_allowance_ -= buffers.size();
  }
  const std::size_t known = any_buffer_.size();
  for (auto next = buffers.upper_bound(last_buffer_watched_); next != buffers.end(); ++next) {
    last_buffer_watched_ = next->first;
    add_ranges(whole(*next->second), any_buffer_);
  }
  for (const WatchedRange& range : std::span(any_buffer_).subspan(known)) watch_.add(range);
  ++kernels_using_any_;
  return true;
}

void WatchedWork::find_reach(Operation& operation, const KernelTask& launch) {
  for (std::size_t offset = 0; offset + 8 <= launch.arguments.size(); offset += 8) {
    sim::Address word = 0;
    std::memcpy(&word, &launch.arguments[offset], sizeof word);
    // An argument may point just outside its buffer, as the end of a range does.
    sim::Allocation* buffer = buffers_.holding(pointer_to(word));
    if (buffer != nullptr && buffer->texture != nullptr)
      buffer = buffers_.holding(pointer_to(buffer->texture->levels.front().address));
    if (buffer == nullptr) buffer = buffers_.mapped_near(word);
    if (buffer == nullptr) buffer = buffers_.holding(pointer_to(word - 1));
    if (buffer != nullptr && !buffer->freed && is_host_visible(*buffer)) {
      operation.host_visible.push_back(whole(*buffer));
    }
  }
  for (const auto& [symbol, variable] : launch.kernel.function->library->managed) {
    operation.host_visible.push_back(whole(*variable));
  }

  const sim::Kernel& kernel = *launch.kernel.code;
  const bool loads_pointers = sim::host_sharing_of(kernel).loads_pointers;
  operation.may_wait_for_host =
      sim::communicates(kernel) && (loads_pointers || !operation.host_visible.empty());
  if (loads_pointers) reach_every_buffer(operation);
}

void WatchedWork::find_reach(Operation& operation, const RoutineTask& routine) {
  for (const sim::Address address : routine.addresses) {
    sim::Allocation* const buffer = buffers_.holding(pointer_to(address));
    if (buffer != nullptr && !buffer->freed && is_host_visible(*buffer)) {
      operation.host_visible.push_back(whole(*buffer));
    }
  }
  if (routine.loads_pointers) reach_every_buffer(operation);
}

void WatchedWork::reach_every_buffer(Operation& operation) {
  operation.may_use_any_host_visible = watch_every_buffer();
  if (!operation.may_use_any_host_visible) {
    const sim::Location call = operation.site.location();
    missing_waits_.note_cut_short(
        fmt::format("The program has so many pinned and managed buffers that for {}{}, the host's "
                    "accesses are watched only in those that are its arguments.",
                    describe(operation.task), at(call)),
        call);
  }
}

void WatchedWork::add_queued(Operation& operation) {
  if (buffers_.host_visible().empty()) return;
  if (const auto* launch = std::get_if<KernelTask>(&operation.task)) {
    find_reach(operation, *launch);
  } else if (const auto* routine = std::get_if<RoutineTask>(&operation.task)) {
    find_reach(operation, *routine);
  } else {
    operation.host_visible = limited(operation.footprint.host_visible());
  }
  if (operation.host_visible.empty()) return;
  Ranges& ranges = queued_[operation.id];
  for (const Access& access : operation.host_visible) add_ranges(access, ranges);
  for (const WatchedRange& range : ranges) watch_.add(range);
}

void WatchedWork::watch_done(Epoch epoch, const WatchedRange& range) {
  const auto [entry, is_new] = done_by_range_.try_emplace({epoch.chain, range});
  if (is_new) {
    watch_.add(range);
  } else {
    done_.erase(entry->second);
  }
  entry->second = done_.emplace(epoch, range);
}

void WatchedWork::note_done(Operation& operation) {
  if (done_.size() > max_done_ranges) {
    while (done_.size() > max_done_ranges / 2) note_wait(done_.begin()->first);
    missing_waits_.note_cut_short(
        "The work that the host has not waited for uses so many separate pieces of pinned or "
        "managed memory that the oldest are no longer watched.");
  }
  Ranges ranges;
  for (const Access& access : limited(operation.footprint.host_visible()))
    add_ranges(access, ranges);
  for (const WatchedRange& range : ranges) watch_done(operation.epoch(), range);

  if (const auto queued = queued_.extract(operation.id)) {
    for (const WatchedRange& range : queued.mapped()) watch_.remove(range);
  }
  operation.host_visible = {};
  if (operation.may_use_any_host_visible && --kernels_using_any_ == 0) {
    for (const WatchedRange& range : std::exchange(any_buffer_, {})) watch_.remove(range);
    last_buffer_watched_ = 0;
  }
}

void WatchedWork::note_wait(Epoch last) {
  const auto end = done_.upper_bound(last);
  for (auto next = done_.lower_bound({last.chain, 0}); next != end; next = done_.erase(next)) {
    watch_.remove(next->second);
    done_by_range_.erase({last.chain, next->second});
  }
}

}  // namespace course::device
