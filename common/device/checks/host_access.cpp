#include "device/checks/host_access.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace course::device {
namespace {

sim::Location line_of(const HostTouch& touch) {
  return touch.site != nullptr ? touch.site->location() : sim::Location{};
}

std::string cure_for(const Use& use, const HostTouch& touch) {
  if (touch.host_function != 0) {
    return "Put the host function in the same stream as that work, or make its stream wait for an "
           "event recorded after the work.";
  }
  const std::string wait =
      fmt::format("Wait before the host touches those bytes: call {}.",
                  use.stream_kind == StreamKind::legacy
                      ? "cudaDeviceSynchronize"
                      : "cudaStreamSynchronize on that stream, or cudaEventSynchronize on an "
                        "event recorded after the work");
  if (use.sharing == Sharing::device_atomic && touch.write) {
    return wait +
           " The kernel's operation is atomic only within the GPU. To share the bytes with "
           "the host's atomics, give it system scope, as atomicAdd_system has.";
  }
  if (use.sharing == Sharing::system_atomic) {
    return wait +
           " To share the bytes while the kernel runs, the host must use atomics too, such "
           "as those of cuda::atomic_ref.";
  }
  return wait;
}

}  // namespace

void HostAccessCheck::report(const EarlyTouch& early) {
  const auto& [use, touch, buffer, address] = early;
  const sim::Location queued = use->site.location();
  if (!missing_waits_.is_new(queued, line_of(touch))) return;
  watch_.save_steps();
  missing_waits_.add(
      {sim::FindingKind::missing_wait,
       fmt::format("{} {} memory that {} {}, without waiting for it",
                   touch.host_function != 0 ? "a host function" : "the host",
                   touch.write ? "writes" : "reads", use->work, use->verb),
       {line_of(touch), use->line, queued},
       fmt::format("Both use byte {} of {}. The {}{} only queues the work, and returns at once.",
                   address - buffer->address, describe(*buffer), use->is_kernel ? "launch" : "call",
                   at(queued)),
       cure_for(*use, touch)});
}

void HostAccessCheck::check_against_finished_work(const HostTouch& touch, Queue& queue) {
  const auto is_ordered = [&](Epoch epoch) { return queue.has_waited_for(epoch); };
  std::optional<EarlyTouch> early;
  bool is_signalled = false;
  const auto judge = [&](const AccessHistory::Record& record, sim::Address address) {
    if (is_ordered(record.epoch)) return;
    const Use& use = *record.use;
    const TouchContext context{.host_is_querying = queue.is_being_queried(), .kernel_polls = true};
    if (gives_signals(use) && (!touch.write || touch.manner == Manner::atomic)) {
      is_signalled = true;
    } else if (!early && judge_touch(use, touch, context) == Verdict::missing_wait) {
      early = {&use, touch, record.allocation, address};
    }
  };
  history_.for_each_conflict(touch.bytes, touch.write, false, judge);
  if (early) report(*early);
  // The host has read a kernel's flag and found it set, which is a way of waiting.
  if (is_signalled) queue.wait_for_finished();
  if (history_.take_unordered_gap(is_ordered) && !incomplete_from_) incomplete_from_.emplace();
}

void HostAccessCheck::keep(const KeptTouch& kept) {
  const auto kind_of = [](const KeptTouch& some) {
    return std::tuple(some.touch.write, some.touch.manner, some.function.value_or(Epoch{}).chain);
  };
  kept_.update(kept.touch.bytes, [&](KeptTouches& touches) {
    std::erase_if(touches, [&](const KeptTouch& old) { return kind_of(old) == kind_of(kept); });
    touches.push_back(kept);
    return true;
  });
  next_operation_at_last_touch_ = kept.next_operation;
}

void HostAccessCheck::collect_touches(Queue& queue) {
  releases_before_call_ = buffers_.releases();
  const HostTouches seen = watch_.take();
  if (!incomplete_from_) incomplete_from_ = seen.incomplete_from;
  if (queue.unfinished().empty()) kept_.clear();
  const std::uint64_t first = touches_so_far_ + 1, last = touches_so_far_ + seen.touches.size();
  for (const HostTouch& touch : seen.touches) {
    KeptTouch kept{touch, ++touches_so_far_, touches_so_far_, queue.next_id()};
    if (touch.manner == Manner::unknown) kept.earliest = first, kept.latest = last;
    if (touch.host_function != 0) kept.function = host_functions_.at(touch.host_function);
    check_against_finished_work(touch, queue);
    if (!queue.unfinished().empty()) keep(kept);
  }
  std::erase_if(host_functions_,
                [&](const auto& entry) { return !queue.unfinished().contains(entry.first); });
}

void HostAccessCheck::excuse_touches() {
  watch_.take();
  kept_.clear();
  incomplete_from_.reset();
}

bool HostAccessCheck::has_touches_for(const Operation& operation) const {
  return operation.id < next_operation_at_last_touch_ &&
         (operation.may_use_any_host_visible ||
          std::ranges::any_of(
              operation.host_visible,
              [&](const Access& access) { return kept_.overlaps({access.begin, access.end}); }));
}

void HostAccessCheck::note_signals_to(Operation& operation, const std::vector<Access>& accesses) {
  for (const Access& access : accesses) {
    if (!access.atomic || !receives_signals(uses_.of(operation, access))) continue;
    kept_.for_each({access.begin, access.end}, [&](AddressRange, const KeptTouches& touches) {
      for (const KeptTouch& kept : touches) {
        if (kept.touch.write && !(kept.function && operation.clock.covers(*kept.function))) {
          operation.touches_before = std::max(operation.touches_before, kept.latest);
        }
      }
    });
  }
}

TouchContext HostAccessCheck::context_of(const KeptTouch& kept, const KeptTouches& on_same_bytes) {
  TouchContext context;
  for (const KeptTouch& other : on_same_bytes) {
    context.atomic_follows |= other.touch.manner == Manner::atomic && other.latest > kept.latest;
    context.completes_update |= !other.touch.write && other.latest + 1 == kept.latest &&
                                line_of(other.touch) == line_of(kept.touch);
  }
  return context;
}

void HostAccessCheck::check_touches(Operation& operation) {
  if (operation.id >= next_operation_at_last_touch_ || kept_.empty()) return;
  const std::vector<Access> accesses = operation.footprint.host_visible();
  note_signals_to(operation, accesses);

  std::optional<std::pair<std::uint64_t, EarlyTouch>> first;
  for (const Access& access : accesses) {
    kept_.for_each({access.begin, access.end}, [&](AddressRange bytes, const KeptTouches& touches) {
      for (const KeptTouch& kept : touches) {
        // A signal orders the accesses round it, but cannot make up for an update that is lost.
        const bool is_ordered = kept.next_operation <= operation.id ||
                                (kept.function && operation.clock.covers(*kept.function));
        const bool is_signalled = kept.earliest <= operation.touches_before;
        if (is_ordered || (!kept.touch.write && !access.write)) continue;
        const Use& use = uses_.of(operation, access);
        if (is_signalled &&
            (use.sharing != Sharing::system_atomic || kept.latest < operation.touches_before))
          continue;

        TouchContext context = context_of(kept, touches);
        context.host_is_querying = operation.queries > 1;
        context.kernel_polls = operation.footprint.reads_atomically(bytes.begin);
        const Verdict verdict = judge_touch(use, kept.touch, context);
        const EarlyTouch early{&use, kept.touch, access.allocation, bytes.begin};
        if (verdict == Verdict::unclear && !unclear_) unclear_ = early;
        if (verdict == Verdict::missing_wait && (!first || kept.latest < first->first)) {
          first = {kept.latest, early};
        }
      }
    });
  }
  if (first) report(first->second);
}

void HostAccessCheck::set_host_function(const Operation* function) {
  if (function != nullptr) host_functions_[function->id] = function->epoch();
  watch_.set_host_function(function != nullptr ? function->id : 0);
}

// A program that reads a kernel's atomic counter early may only be looking at its progress. But if
// it then frees memory or ends with no wait in between, that early value is the only one it has.
void HostAccessCheck::settle(bool program_ends) {
  if (const auto early = std::exchange(unclear_, {})) {
    if (program_ends || buffers_.releases() != releases_before_call_) {
      report(*early);
    } else if (!missing_waits_.any()) {
      const sim::Location line = line_of(early->touch), queued = early->use->site.location();
      missing_waits_.note(
          fmt::format(
              "The host {} {}{} while {}{} may still be writing it. That is right only if "
              "the host's access is atomic or volatile, and the program does not need the kernel "
              "to have finished. Otherwise wait for the kernel first.",
              early->touch.write ? "writes" : "reads", describe(*early->buffer), at(line),
              early->use->work, at(queued)),
          {line, queued});
    }
  }
  if (program_ends) note_idle();
}

void HostAccessCheck::note_idle() {
  kept_.clear();
  if (const auto site = std::exchange(incomplete_from_, {})) {
    const sim::Location line = site->location();
    missing_waits_.note_cut_short(
        fmt::format("Host code{} works on pages of pinned or managed memory that unfinished work "
                    "uses too, and not every one of its accesses was checked.",
                    at(line)),
        line);
  }
}

}  // namespace course::device
