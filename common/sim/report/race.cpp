// The words for a race.

#include <fmt/format.h>

#include <algorithm>

#include "ptx/module.hpp"
#include "sim/report/draft.hpp"

namespace course::sim {
namespace {

const char* did(AccessKind kind) {
  return is_read(kind) ? "read" : is_write(kind) ? "wrote" : "atomically updated";
}

bool is_barrier(const Instruction& instruction) { return instruction.flow == Flow::barrier; }
bool is_exchange(const Instruction& instruction) { return instruction.only_passes_values; }

using Test = bool (*)(const Instruction&);

/// Whether the instruction is one that is wanted or, as with -G, calls a function that has one.
bool leads_to(const Program& program, const Instruction& instruction, Test wanted, int depth = 3) {
  if (instruction.flow != Flow::call || depth == 0) return wanted(instruction);
  const std::uint32_t callee = program.calls[instruction.target].callee;
  if (callee == Call::indirect || callee + 1 == program.routines.size()) return false;
  return std::any_of(
      program.code.begin() + program.routines[callee].entry,
      program.code.begin() + program.routines[callee + 1].entry,
      [&](const Instruction& inner) { return leads_to(program, inner, wanted, depth - 1); });
}

bool lies_between(const Draft& draft, std::uint32_t first, std::uint32_t middle,
                  std::uint32_t last) {
  const Location &from = draft.site(first).location, &to = draft.site(last).location;
  const Location& here = draft.site(middle).location;
  return from.file == to.file && from < here && here < to;
}

/// The first line between two sites that has such an instruction. It is line 0 if there is none.
Location line_between(const Draft& draft, std::uint32_t first, std::uint32_t second, Test wanted) {
  const Program& program = *draft.launch.kernel->program;
  for (const Instruction& instruction : program.code) {
    if (lies_between(draft, first, instruction.site, second) &&
        leads_to(program, instruction, wanted))
      return draft.site(instruction.site).location;
  }
  return {};
}

/// The sites of a race between a write and a read, in that order.
std::pair<std::uint32_t, std::uint32_t> write_and_read(const Draft& draft, const Race& race) {
  return is_read(race.kind) ? std::pair(race.other.site, draft.actor.site)
                            : std::pair(draft.actor.site, race.other.site);
}

/// The cure for a program that tries to order the two accesses with a flag, a counter or a lock.
std::string signal_cure(const Draft& draft, const Race& race, int how_near) {
  const char* fence = how_near == 0 ? "__threadfence()" : "__threadfence_block()";
  if (race.gap == Race::Gap::narrow_signal) {
    return "A signal in shared memory goes between the two, but with the scope of one block, which "
           "is an mbarrier's default. To pass data to another block, arrive with .release.cluster "
           "and wait with .acquire.cluster, or use cluster.sync().";
  }
  const char* scope = race.gap_scope == Scope::cluster ? "cluster" : "block";
  const std::string line = draft.line(race.gap_site);
  switch (race.gap) {
    case Race::Gap::no_acquire:
      return fmt::format(
          "The signal is read at {}, but a relaxed or volatile read is no acquire: the accesses "
          "after it can still get old data. Put {} after that read, or give it acquire order.",
          line, fence);
    case Race::Gap::narrow_fence:
      return fmt::format(
          "The fence at {0} orders memory only for the threads of its own {1}. To pass data "
          "between {1}s, use __threadfence() before the signal is sent and after it is read.",
          line, scope);
    case Race::Gap::narrow_access:
      if (race.gap_scope == Scope::cluster) {
        return fmt::format(
            "The access at {} is atomic only among the threads of one cluster. Give it device "
            "scope.",
            line);
      }
      return fmt::format(
          "The access at {} is atomic only among the threads of one block. Use an atomic whose "
          "name "
          "does not end in _block, or give it device scope.",
          line);
    default:
      return fmt::format(
          "If the signal that is read at {0} is meant to order the two, its sender must put {1} "
          "between its last access and the signal: a fence releases only what came before it. A "
          "thread that signals for others must first wait for them with __syncthreads(). The "
          "reader "
          "needs {1} too, after {0}.",
          line, fence);
  }
}

/// How to put the two accesses in order with a barrier.
std::string barrier_cure(const Draft& draft, const Race& race, int how_near) {
  if (race.between_peers) {
    return "Put cluster.sync() between the two accesses, in both blocks: __syncthreads() orders "
           "only the threads of one block, and a relaxed arrival orders no memory.";
  }
  if (how_near == 0) {
    return "Blocks cannot wait for each other with __syncthreads(): do the second step in another "
           "kernel, or pass the data with an atomic flag, with __threadfence() before it is set "
           "and "
           "after it is read.";
  }
  if (is_read(race.kind) || is_read(race.other_kind)) {
    const auto [write, read] = write_and_read(draft, race);
    if (race.last_barrier != no_site && lies_between(draft, write, race.last_barrier, read)) {
      return fmt::format(
          "The barrier at {} makes the read wait for the write. But the next time round, the write "
          "does not wait for the read: put another __syncthreads() after the last read.",
          draft.line(race.last_barrier));
    }
    if (const Location barrier = line_between(draft, write, read, is_barrier); barrier.line != 0) {
      return fmt::format(
          "There is a barrier at {}, but the two threads did not meet at it between their "
          "accesses. Check the condition that it depends on: every path from the write to the "
          "read needs a __syncthreads().",
          to_string(barrier));
    }
  }
  if (how_near == 1) return "Put __syncthreads() between the two accesses.";
  if (const Location exchange = line_between(draft, race.other.site, draft.actor.site, is_exchange);
      exchange.line != 0) {
    return fmt::format(
        "The shuffle or vote at {} makes the lanes meet, but does not order their accesses to "
        "memory. Put __syncwarp() between the two accesses.",
        to_string(exchange));
  }
  return "Put __syncthreads() between the two accesses, or __syncwarp() if only one warp is "
         "concerned: its threads need not run in step.";
}

/// Whether it is most likely between the mbarrier.init of a barrier and a use of it.
bool is_about_mbarrier(const Draft& draft, const Race& race) {
  const auto [lower, higher] = std::minmax(race.kind, race.other_kind);
  if (race.place.space != Space::shared || race.bytes != 8 || lower != AccessKind::write ||
      higher != AccessKind::atomic)
    return false;
  return std::ranges::any_of(draft.launch.kernel->program->routines, [](const Routine& routine) {
    return std::ranges::count(routine.function->body, "mbarrier", &ptx::Instruction::opcode) != 0;
  });
}

std::string cure_for(const Draft& draft, const Race& race, int how_near) {
  if (is_about_mbarrier(draft, race)) {
    return "Let one thread initialize an mbarrier, once. Others may use it only after "
           "__syncthreads(), or after cluster.sync() if they are in another block.";
  }
  const Site &site = draft.site(draft.actor.site), &other = draft.site(race.other.site);
  if (race.gap != Race::Gap::unknown && race.gap != Race::Gap::no_release)
    return signal_cure(draft, race, how_near);
  const bool copies =
      race.kind == AccessKind::async_write || race.other_kind == AccessKind::async_write;
  if (site.library && other.library && race.place.space == Space::shared && !copies &&
      !race.between_peers) {
    return "Both accesses are made by calls of a library such as CUB, and one call is still using "
           "its temporary storage when the next begins. Put __syncthreads() before the storage is "
           "used again.";
  }
  std::string cure;
  const auto [lower, higher] = std::minmax(race.kind, race.other_kind);
  if (lower == AccessKind::read && higher >= AccessKind::atomic) {
    if (race.gap == Race::Gap::unknown) {
      cure =
          "A plain read can miss other threads' atomics. Use the value that the atomic returns: a "
          "read before it may only decide whether to try. To read the final value, wait for them "
          "all. ";
    }
  } else if (site.location == other.location || !is_read(lower)) {
    cure =
        "If threads update one value, use an atomic such as atomicAdd. If each should have an "
        "element of its own, check the index. ";
  }
  return cure + (race.gap == Race::Gap::no_release ? signal_cure(draft, race, how_near)
                                                   : barrier_cure(draft, race, how_near));
}

/// Whether a thread reads another's asynchronous copy, with a barrier that came before the wait.
bool waits_after_barrier(const Draft& draft, const Race& race) {
  const auto [lower, higher] = std::minmax(race.kind, race.other_kind);
  if (!is_read(lower) || higher != AccessKind::async_write || race.place.space != Space::shared)
    return false;
  const auto [copy, read] = write_and_read(draft, race);
  return line_between(draft, copy, read, is_barrier).line != 0;
}

}  // namespace

Finding put_into_words(Draft draft, const Race& race) {
  draft.blame(draft.site(race.other.site).location);
  draft.say(fmt::format(
      "{} {} {} at {}, and {} {} it at {}. Nothing makes one wait for the other.", draft.who(),
      did(race.kind), element(race.place, race.offset, race.bytes), draft.line(draft.actor.site),
      race.other.block == Race::some_block ? "another block" : name_of(race.other, draft.launch),
      did(race.other_kind), draft.line(race.other.site)));
  draft.say_origin(race.place);
  if (waits_after_barrier(draft, race)) {
    return draft.finish(
        FindingKind::missing_wait,
        fmt::format(
            "read from {} before another thread's asynchronous copy is sure to have arrived",
            name_of(race.place)),
        "A wait covers only the waiting thread's own copies. Wait first, with "
        "__pipeline_wait_prior, and then call __syncthreads() before other threads read them.");
  }
  const bool both_write = !is_read(race.kind) && !is_read(race.other_kind);
  const int how_near = nearness({draft.actor, race});
  constexpr std::array parties{"different blocks", "threads of different warps",
                               "threads of one warp"};
  return draft.finish(
      FindingKind::race,
      fmt::format("{} {} the same element of {}",
                  race.between_peers ? "blocks of one cluster" : parties.at(how_near),
                  both_write ? "write" : "read and write", name_of(race.place)),
      cure_for(draft, race, how_near));
}

}  // namespace course::sim
