#include "sim/children/conflict.hpp"

#include <fmt/format.h>

#include "sim/report/names.hpp"
#include "support/text.hpp"

namespace course::sim {
namespace {

std::string thread_of(const Work& work, const Actor& actor) {
  return name_of(actor, {.grid = work.grid, .block = work.block}) + " of " + work.kernel->name;
}

/// "block 0, thread 3 of scale wrote", "the copy read".
std::string deed_of(const Conflict::Side& side, bool frees) {
  const char* verb = frees                 ? "freed"
                     : is_read(side.kind)  ? "read"
                     : is_write(side.kind) ? "wrote"
                                           : "atomically updated";
  const Work& work = *side.work;
  return (work.kernel != nullptr ? thread_of(work, side.actor) : work.name()) + ' ' + verb;
}

struct Advice {
  std::string message, cure;
};

Advice advice_for_parent(const Conflict& conflict, const std::string& place) {
  const Actor &access = conflict.earlier.actor,
              &launch = conflict.kinship.later_branch->origin.actor;
  const bool same_block = access.block == launch.block;
  const bool same_thread = same_block && access.thread == launch.thread;
  const std::string comes_first =
      same_block ? "put __syncthreads() between it and the launch."
                 : "launch into cudaStreamTailLaunch, which waits for all the parent's blocks.";
  if (is_read(conflict.earlier.kind)) {
    return {
        fmt::format("a kernel reads an element of {} that its child writes", place),
        "A launch returns at once, and a kernel cannot wait for its children. Use the result in "
        "another kernel, launched after the child in the same stream or into "
        "cudaStreamTailLaunch." +
            (same_thread ? "" : " If the read is meant to come first, " + comes_first)};
  }
  if (same_thread) {
    return {
        fmt::format("a kernel writes an element of {} after it has launched a child that uses it",
                    place),
        "A launch returns at once, and the child may run at any time after it. Write before the "
        "launch, give each child memory of its own, or pass the value as an argument."};
  }
  return {
      fmt::format("a child uses an element of {} that another thread of its parent writes", place),
      "A child is sure to see only what came before its launch for the thread that launched it. "
      "If the write is meant to come first, " +
          comes_first};
}

Advice advice_for(const Conflict& conflict, const std::string& place) {
  switch (conflict.link) {
    case Conflict::Link::luck:
      return {fmt::format("two children that use the same element of {} may run in either order.",
                          place),
              "They are in one stream, but nothing orders the two threads that launch them. Launch "
              "both from one thread, or put __syncthreads() between the launches."};
    case Conflict::Link::unfenced_signal:
      return {fmt::format("only an atomic with no fence orders a child's use of {} after that of "
                          "other threads.",
                          place),
              "GPUs get this right, but CUDA does not promise it. Put __threadfence() before the "
              "atomic, or launch into cudaStreamTailLaunch."};
    case Conflict::Link::hoisted_load:
      return {fmt::format("a grid may read an element of {} while another one writes it.", place),
              "The compiler may have moved that read out of an if. If its value is used, put the "
              "two grids in one stream, or read in a kernel that is launched into "
              "cudaStreamTailLaunch."};
    case Conflict::Link::nothing:
      break;
  }
  if (conflict.kinship.earlier_branch == nullptr) return advice_for_parent(conflict, place);
  const bool both_write = !is_read(conflict.earlier.kind) && !is_read(conflict.later.kind);
  return {
      conflict.later_frees
          ? fmt::format("a child frees {} while another may be using it", place)
          : fmt::format("two children that may run at once {} the same element of {}",
                        both_write ? "write" : "read and write", place),
      "Children wait for each other only in one stream, and each block has a NULL stream of its "
      "own. Launch both into one stream, order them with an event, or launch the second into "
      "cudaStreamTailLaunch. If each should have elements of its own, check the index."};
}

}  // namespace

std::string describe_origin(const Work& work) {
  return fmt::format("{} was {} at {} by {}.", support::capitalized(work.name()),
                     work.kernel != nullptr ? "launched" : "queued", to_string(work.queued_at()),
                     thread_of(*work.parent, work.origin.actor));
}

Finding put_into_words(const Conflict& conflict) {
  const auto& [earlier, later] = std::tie(conflict.earlier, conflict.later);
  const Place place{Space::global, conflict.allocation, nullptr, conflict.allocation->bytes};
  const Location &first = earlier.work->line(earlier.actor.site),
                 &second = later.work->line(later.actor.site);
  Advice advice = advice_for(conflict, name_of(place));
  Finding finding{.kind = FindingKind::race, .locations = {first, second}};
  if (conflict.link != Conflict::Link::nothing) {
    finding.is_only_a_note = true;
    finding.message = advice.message + ' ' + advice.cure;
    finding.locations.push_back(conflict.kinship.later_branch->queued_at());
    return finding;
  }
  finding.message = std::move(advice.message);
  finding.cure = std::move(advice.cure);
  finding.detail =
      fmt::format("{} {} at {}, and {} it at {}. Nothing makes one wait for the other.",
                  support::capitalized(deed_of(earlier, false)),
                  conflict.bytes != 0
                      ? element(place, static_cast<std::int64_t>(conflict.offset), conflict.bytes)
                      : fmt::format("byte {}", conflict.offset),
                  to_string(first), deed_of(later, conflict.later_frees), to_string(second));
  // The launches that count are those where the two ways part.
  for (const auto& [branch, work] : {std::pair(conflict.kinship.earlier_branch, earlier.work),
                                     std::pair(conflict.kinship.later_branch, later.work)}) {
    if (branch == nullptr) continue;
    finding.detail += ' ' + describe_origin(*branch);
    if (branch != work) {
      finding.detail +=
          fmt::format(" It led to {} at {}.", work->name(), to_string(work->queued_at()));
    }
  }
  if (const Location where = look_up(conflict.allocation->allocated_at); where.line != 0)
    finding.detail += fmt::format(" The buffer was allocated at {}.", to_string(where));
  if (const Work& work = *earlier.work; work.kernel != nullptr) {
    finding.culprit = {work.kernel->name, work.grid.position(earlier.actor.block),
                       work.block.position(earlier.actor.thread)};
  }
  return finding;
}

}  // namespace course::sim
