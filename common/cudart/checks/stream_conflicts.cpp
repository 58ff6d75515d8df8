#include "cudart/checks/stream_conflicts.hpp"

#include "cudart/core/runtime.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace course::cudart {
namespace {

const char* place_of(Lane lane) {
  switch (lane) {
    case Lane::legacy_stream:
      return "the default stream";
    case Lane::non_blocking_stream:
      return "a non-blocking stream";
    case Lane::graph:
      return "a graph";
    default:
      return "a stream";
  }
}

const char* cure_for_lanes(Lane first, Lane second) {
  if (first == Lane::graph && second == Lane::graph) {
    return "Give the graph a dependency between the two, or give each a buffer of its own.";
  }
  if (first == Lane::legacy_stream || second == Lane::legacy_stream) {
    return "A non-blocking stream and the default stream do not wait for each other. Put both in "
           "one stream, or call cudaStreamSynchronize on the first before queueing the second.";
  }
  return "Record an event after the first and give it to cudaStreamWaitEvent before the second, "
         "or put both in one stream.";
}

}  // namespace

const char* verb_of(const Operation& operation, const Access& access) {
  if (const auto* pool = std::get_if<PoolTask>(&operation.task)) {
    return pool->frees ? "frees" : "allocates";
  }
  return access.write ? "writes" : "reads";
}

bool is_new_missing_wait(const sim::Location& first, const sim::Location& second) {
  std::set<sim::Location>& named = runtime().unwaited_calls;
  const bool is_new = !named.contains(first) && !named.contains(second);
  named.insert(first);
  if (second.line != 0) named.insert(second);
  return is_new;
}

void check_concurrent(const Operation& one, const Operation& other) {
  const Operation& first = one.id < other.id ? one : other;
  const Operation& second = one.id < other.id ? other : one;
  const auto conflict = first.footprint.conflict_with(second.footprint);
  if (!conflict) return;
  const sim::Location first_call = first.site.location(), second_call = second.site.location();
  if (frees_memory(first.task)) return;  // the second has its use-after-free
  if (!is_new_missing_wait(first_call, second_call)) return;

  const sim::Allocation& buffer = *conflict->ours.allocation;
  const char* const first_verb = verb_of(first, conflict->ours);
  const char* const second_verb = verb_of(second, conflict->theirs);
  runtime().report.add(
      {sim::FindingKind::missing_wait,
       fmt::format("{} {} memory that {} {}, and does not wait for it", describe(second.task),
                   second_verb, describe(first.task), first_verb),
       {second.footprint.location(conflict->theirs), first.footprint.location(conflict->ours),
        second_call, first_call},
       fmt::format("Both use byte {} of {}. {}{} is in {} and {}{} is in {}, so either may run "
                   "first, or both at once.",
                   conflict->address() - buffer.address, describe(buffer),
                   support::capitalized(describe(first.task)), at(first_call), place_of(first.lane),
                   describe(second.task), at(second_call),
                   first.lane != second.lane    ? place_of(second.lane)
                   : second.lane == Lane::graph ? "another branch or graph"
                                                : "another"),
       cure_for_lanes(first.lane, second.lane)});
}

}  // namespace course::cudart
