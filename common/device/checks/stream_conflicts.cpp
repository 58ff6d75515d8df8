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
  if (first == StreamKind::legacy && second == StreamKind::legacy) {
    return "The default streams of two contexts do not wait for each other. Call "
           "cuCtxSynchronize in the first context before queueing the second.";
  }
  if (first == StreamKind::legacy || second == StreamKind::legacy) {
    return "A non-blocking stream and the default stream do not wait for each other. Put both in "
           "one stream, or call cudaStreamSynchronize on the first before queueing the second.";
  }
  return "Record an event after the first and give it to cudaStreamWaitEvent before the second, "
         "or put both in one stream.";
}

/// Two uses of one byte that nothing orders. `first` was queued first.
struct Conflict {
  const Use *first, *second;
  const sim::Allocation* buffer;
  sim::Address address;
};

std::string explain_streams(const Use& first, const Use& second) {
  const char* const other_place =
      first.stream_kind != second.stream_kind   ? place_of(second.stream_kind)
      : second.stream_kind == StreamKind::graph ? "another branch or graph"
                                                : "another";
  if (first.arrival != Arrival::in_stream_order) {
    return fmt::format(
        "The copy{} is from pageable memory, so the call returns once the bytes are in the "
        "driver's "
        "staging buffer, which can be before they are on the GPU. Later work in its own stream "
        "waits for them, but {}{} is in {}.",
        at(first.site.location()), second.work, at(second.site.location()),
        first.stream_kind == second.stream_kind ? "another stream" : other_place);
  }
  return fmt::format("{}{} is in {} and {}{} is in {}, so either may run first, or both at once.",
                     support::capitalized(first.work), at(first.site.location()),
                     place_of(first.stream_kind), second.work, at(second.site.location()),
                     other_place);
}

void report_conflict(const Conflict& conflict, MissingWaits& missing_waits) {
  constexpr const char* cure_for_late_copy =
      "Make the copy with cudaMemcpyAsync in the stream that uses the bytes, or call "
      "cudaStreamSynchronize(0) after it.";
  const Use &first = *conflict.first, &second = *conflict.second;
  if (first.frees) return;  // the second is reported as a use after free
  const sim::Location first_call = first.site.location(), second_call = second.site.location();
  if (first.arrival == Arrival::at_once_in_practice) {
    return missing_waits.note(
        fmt::format("{}{} does not wait for the copy{}. A copy from pageable memory may return "
                    "before its bytes arrive. One this small arrives in time on the GPU that we "
                    "measured, but CUDA does not promise that, and a larger one does not. {}",
                    support::capitalized(second.work), at(second_call), at(first_call),
                    cure_for_late_copy),
        {second_call, first_call});
  }
  if (!missing_waits.is_new(first_call, second_call)) return;
  missing_waits.add(
      {sim::FindingKind::missing_wait,
       fmt::format("{} {} memory that {} {}, and does not wait for it", second.work, second.verb,
                   first.work, first.verb),
       {second.line, first.line, second_call, first_call},
       fmt::format("Both use byte {} of {}. {}", conflict.address - conflict.buffer->address,
                   describe(*conflict.buffer), explain_streams(first, second)),
       first.arrival == Arrival::after_return
           ? cure_for_late_copy
           : cure_for_streams(first.stream_kind, second.stream_kind)});
}

}  // namespace

void check_against_history(const Operation& operation, AccessHistory& history, Uses& uses,
                           MissingWaits& missing_waits) {
  const auto is_ordered = [&](Epoch epoch) { return operation.clock.covers(epoch); };
  std::map<OperationId, Conflict> conflicts;  // the first with each other operation
  for (const auto& list : operation.footprint.lists()) {
    for (const Access& access : list) {
      const auto note = [&](const AccessHistory::Record& other, sim::Address address) {
        if (is_ordered(other.epoch)) return;
        Conflict conflict{other.use, &uses.of(operation, access), access.allocation, address};
        if (operation.id < other.epoch.id) std::swap(conflict.first, conflict.second);
        conflicts.try_emplace(other.epoch.id, conflict);
      };
      history.for_each_conflict({access.begin, access.end}, access.write, access.atomic, note);
    }
  }
  for (const auto& [id, conflict] : conflicts) report_conflict(conflict, missing_waits);

  if (!operation.footprint.empty() && history.take_unordered_gap(is_ordered)) {
    const sim::Location call = operation.site.location();
    missing_waits.note_cut_short(
        fmt::format("{}{} does not wait for some much earlier work, whose accesses were not all "
                    "kept, so the two could not be compared.",
                    support::capitalized(describe(operation.task)), at(call)),
        call);
  }
}

}  // namespace course::device
