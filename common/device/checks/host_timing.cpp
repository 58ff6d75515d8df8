#include "device/checks/host_timing.hpp"

#include "device/host/lifetime.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

namespace course::device {
namespace {

/// Programs time their set-up too, and nobody minds a memset that outlasts it. A copy of pageable
/// memory keeps the host busy for most of its time.
bool is_worth_timing(const Task& task) {
  const auto* copy = std::get_if<CopyTask>(&task);
  return copy != nullptr ? !copy->pageable() : runs_kernels(task);
}

}  // namespace

HostTiming::Thread* HostTiming::current() {
  const auto found = threads_.find(thread_number());
  return found == threads_.end() ? nullptr : &found->second;
}

void HostTiming::call_begins() {
  ClockReads& reads = clock_reads();
  const std::size_t count = std::exchange(reads.count, 0);
  if (count == 0) return;
  bool follows_call = !reads.at_first.is_much_more_than(reads.after_last_call);
  for (const CallSite& site : std::span(reads.sites).first(std::min(count, reads.sites.size()))) {
    if (!site.is_direct_call()) continue;
    Thread& thread = threads_[thread_number()];
    read(thread, site, std::exchange(follows_call, false));
    if (count <= reads.sites.size()) continue;
    // It has read the clock in a loop, and where it last did is not known.
    thread.suspect.reset();
    thread.last_read = {};
  }
}

void HostTiming::read(Thread& thread, const CallSite& site, bool follows_call) {
  if (auto& suspect = thread.suspect) {
    if (site == suspect->start) {
      settle(thread);
    } else if (site == thread.last_read || site == suspect->stop ||
               suspect->since == Suspect::Since::more_work) {
      suspect.reset();
    } else {
      ++suspect->later_reads;
    }
  }
  // In a loop, the last read of one round and the first of the next are no pair.
  const std::size_t place = thread.order.try_emplace(site, thread.order.size()).first->second;
  const auto start = thread.order.find(thread.last_read);
  const bool is_in_order = start == thread.order.end() || start->second < place;
  const bool is_unwaited = thread.last_work && !queue_.has_waited_for(thread.first_work->epoch()) &&
                           !queue_.has_waited_for(thread.last_work->epoch());
  if (!thread.suspect && follows_call && is_in_order && is_unwaited) {
    thread.suspect = {thread.last_read, site, thread.last_work};
  }
  thread.last_read = site;
  thread.first_work = thread.last_work = nullptr;
}

void HostTiming::queued(const std::shared_ptr<const Operation>& operation) {
  Thread* const thread = current();
  if (thread == nullptr || !is_worth_timing(operation->task)) return;
  if (!thread->first_work || queue_.has_waited_for(thread->first_work->epoch()))
    thread->first_work = operation;
  thread->last_work = operation;

  auto& suspect = thread->suspect;
  if (!suspect || !runs_kernels(operation->task)) return;
  if (suspect->since == Suspect::Since::wait || suspect->later_reads != 0) {
    settle(*thread);
  } else {
    suspect->since = Suspect::Since::more_work;  // the read may have started the clock for this
  }
}

void HostTiming::waited(bool for_own_work) {
  Thread* const thread = current();
  if (thread == nullptr) return;
  if (for_own_work) thread->first_work = thread->last_work = nullptr;

  auto& suspect = thread->suspect;
  if (!suspect || suspect->since == Suspect::Since::more_work) return;
  if (for_own_work || suspect->later_reads % 2 != 0) {
    settle(*thread);
  } else {
    suspect->since = Suspect::Since::wait;
  }
}

void HostTiming::polled() {
  recorded_time();
  if (Thread* const thread = current()) thread->suspect.reset();
}

void HostTiming::recorded_time() {
  if (Thread* const thread = current()) thread->first_work = thread->last_work = nullptr;
}

bool HostTiming::is_timing_work() const {
  const auto found = threads_.find(thread_number());
  return found != threads_.end() && found->second.last_work != nullptr;
}

void HostTiming::finish() {
  call_begins();
  for (auto& [number, thread] : threads_) settle(thread);
}

void HostTiming::settle(Thread& thread) {
  const std::optional<Suspect> suspect = std::exchange(thread.suspect, std::nullopt);
  if (!suspect || suspect->later_reads % 2 != 0) return;
  const Operation& work = *suspect->work;
  report_.note(
      {model::DiagnosticKind::timing,
       "the host reads its clock while the GPU may still be working",
       {suspect->stop.location(), work.site.location()},
       fmt::format("{}{} has only been queued. So the time since the clock was read{} is what the "
                   "call took, and not what the work takes.",
                   support::capitalized(describe(work.task)), at(work.site.location()),
                   at(suspect->start.location())),
       "Call cudaDeviceSynchronize before you read the clock, or time the work with two events."});
}

}  // namespace course::device
