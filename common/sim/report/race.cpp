// The words for a race.

#include <fmt/format.h>

#include "sim/report/draft.hpp"

namespace course::sim {
namespace {

const char* did(AccessKind kind) {
  return is_read(kind) ? "read" : is_write(kind) ? "wrote" : "atomically updated";
}

/// The first barrier on a line between two others. Its line is 0 if there is none.
Location barrier_between(const Draft& draft, const Location& from, const Location& to) {
  for (const Instruction& instruction : draft.launch.kernel->program->code) {
    const Location& here = draft.site(instruction.site).location;
    if (instruction.flow == Flow::barrier && from.file == to.file && from < here && here < to)
      return here;
  }
  return {};
}

/// How to put the two accesses in order.
std::string ordering_cure(const Draft& draft, const Race& race, int how_near) {
  if (how_near == 0) {
    return "Blocks cannot wait for each other with __syncthreads(): do the second step in another "
           "kernel, or pass the data with __threadfence() and an atomic.";
  }
  if (is_read(race.kind) || is_read(race.other_kind)) {
    const auto [write, read] = is_read(race.kind) ? std::pair(race.other.site, draft.actor.site)
                                                  : std::pair(draft.actor.site, race.other.site);
    const Location barrier =
        barrier_between(draft, draft.site(write).location, draft.site(read).location);
    if (barrier.line != 0) {
      return fmt::format(
          "The barrier at {} makes the read wait for the write. But the next time round, the write "
          "does not wait for the read: put another __syncthreads() after the last read.",
          to_string(barrier));
    }
  }
  if (how_near == 1) return "Put __syncthreads() between the two accesses.";
  return "Put __syncthreads() between the two accesses, or __syncwarp() if only one warp is "
         "concerned: its threads need not run in step.";
}

}  // namespace

Finding put_into_words(Draft draft, const Race& race) {
  const Location& other_line = draft.site(race.other.site).location;
  draft.blame(other_line);
  draft.say(fmt::format("{} {} {} at {}, and {} {} it at {}. Nothing makes one wait for the other.",
                        draft.who(), did(race.kind), element(race.place, race.offset, race.bytes),
                        draft.line(draft.actor.site), name_of(race.other, draft.launch),
                        did(race.other_kind), draft.line(race.other.site)));
  draft.say_origin(race.place);
  const bool both_write = !is_read(race.kind) && !is_read(race.other_kind);
  const bool one_line = draft.site(draft.actor.site).location == other_line;
  std::string cure;
  if (race.kind == AccessKind::block_atomic || race.other_kind == AccessKind::block_atomic) {
    cure = "An atomic that ends in _block is atomic only among the threads of one block. ";
  } else if (one_line || both_write) {
    cure =
        "If threads update one value, use an atomic such as atomicAdd. If each should have an "
        "element of its own, check the index. ";
  }
  const int how_near = nearness({draft.actor, race});
  constexpr std::array parties{"different blocks", "threads of different warps",
                               "threads of one warp"};
  return draft.finish(FindingKind::race,
                      fmt::format("{} {} the same element of {}", parties.at(how_near),
                                  both_write ? "write" : "read and write", name_of(race.place)),
                      cure + ordering_cure(draft, race, how_near));
}

}  // namespace course::sim
