#include "device/checks/stream_conflicts.hpp"

#include "support/text.hpp"

#include <fmt/format.h>

namespace course::device {
namespace {

const char* place_of(StreamKind kind) {
  switch (kind) {
    case StreamKind::legacy:
      return "the default stream";
    case StreamKind::non_blocking:
      return "a non-blocking stream";
    case StreamKind::graph:
      return "a graph";
    default:
      return "a stream";
  }
}

const char* cure_for_streams(StreamKind first, StreamKind second) {
  if (first == StreamKind::graph && second == StreamKind::graph) {
    return "Give the graph a dependency between the two, or give each a buffer of its own.";
  }
  if (first == StreamKind::legacy || second == StreamKind::legacy) {
    return "A non-blocking stream and the default stream do not wait for each other. Put both in "
           "one stream, or call cudaStreamSynchronize on the first before queueing the second.";
  }
  return "Record an event after the first and give it to cudaStreamWaitEvent before the second, "
         "or put both in one stream.";
}

}  // namespace

void check_concurrent(const Operation& one, const Operation& other, MissingWaits& missing_waits) {
  const Operation& first = one.id < other.id ? one : other;
  const Operation& second = one.id < other.id ? other : one;
  const auto conflict = first.footprint.conflict_with(second.footprint);
  if (!conflict) return;
  const sim::Location first_call = first.site.location(), second_call = second.site.location();
  if (frees_memory(first.task)) return;  // the second is reported as a use after free
  if (!missing_waits.is_new(first_call, second_call)) return;

  const sim::Allocation& buffer = *conflict->ours.allocation;
  const char* const first_verb = verb_of(first, conflict->ours);
  const char* const second_verb = verb_of(second, conflict->theirs);
  missing_waits.add(
      {sim::FindingKind::missing_wait,
       fmt::format("{} {} memory that {} {}, and does not wait for it", describe(second.task),
                   second_verb, describe(first.task), first_verb),
       {second.footprint.location(conflict->theirs), first.footprint.location(conflict->ours),
        second_call, first_call},
       fmt::format("Both use byte {} of {}. {}{} is in {} and {}{} is in {}, so either may run "
                   "first, or both at once.",
                   conflict->address() - buffer.address, describe(buffer),
                   support::capitalized(describe(first.task)), at(first_call),
                   place_of(first.stream_kind), describe(second.task), at(second_call),
                   first.stream_kind != second.stream_kind   ? place_of(second.stream_kind)
                   : second.stream_kind == StreamKind::graph ? "another branch or graph"
                                                             : "another"),
       cure_for_streams(first.stream_kind, second.stream_kind)});
}

}  // namespace course::device
