// The words for an mbarrier whose phase does not end, or that gets too many arrivals.

#include <fmt/format.h>

#include "sim/report/draft.hpp"
#include "support/text.hpp"

namespace course::sim {
namespace {

std::string headline(const StuckMbarrier& stuck, const std::string& trouble) {
  const bool hangs = stuck.outcome == StuckMbarrier::Outcome::deadlock;
  return fmt::format("{}: {} {}", hangs ? "deadlock" : "a wait is given up", name_of(stuck.barrier),
                     trouble);
}

Finding never_initialized(Draft& draft, const std::string& message) {
  return draft.finish(
      FindingKind::uninitialized, message,
      "Let one thread run mbarrier.init, and put __syncthreads() before any other uses it.");
}

void say_who_else_is_stuck(Draft& draft, const StuckMbarrier& stuck) {
  const auto who = [&](const Actor& other) {
    return support::capitalized(name_of(other, draft.launch));
  };
  for (const Actor& other : stuck.others)
    draft.say(
        fmt::format("{} is stuck too, at {}.", who(other), draft.line_and_caller(other.site)));
  // Only missing arrivals can be that thread's fault.
  if (stuck.at_barrier && stuck.pending != 0) {
    draft.say(fmt::format("{} is held by the barrier at {}.", who(*stuck.at_barrier),
                          draft.cite(stuck.at_barrier->site)));
  }
}

Finding wrong_byte_count(Draft& draft, const StuckMbarrier& stuck) {
  const auto at = [&](std::uint32_t site) {
    return site == no_site ? std::string() : " at " + draft.cite(site);
  };
  const std::string announced_at = at(stuck.announced_at), copied_at = at(stuck.copied_at);
  draft.say(fmt::format(
      "All its arrivals have come. It was told{} to expect {}, and copies{} have brought {}.",
      announced_at, support::counted(stuck.announced, "byte"), copied_at, stuck.delivered));
  say_who_else_is_stuck(draft, stuck);
  const std::string trouble =
      stuck.announced > stuck.delivered
          ? "still expects " + support::counted(stuck.announced - stuck.delivered, "byte")
          : fmt::format("gets {} more than it expects",
                        support::counted(stuck.delivered - stuck.announced, "byte"));
  return draft.finish(
      FindingKind::sync, headline(stuck, trouble),
      "In each phase, announce exactly the bytes that the copies on this barrier bring: bytes, not "
      "elements. A tensor copy always counts its whole box, also where that sticks out of the "
      "tensor, and a multicast counts in every block that it reaches.");
}

std::string cure_for_missing_arrivals(const StuckMbarrier& stuck) {
  if (stuck.pending != stuck.expected) {
    return "The count in mbarrier.init must be the number of arrivals in each phase. A wait is no "
           "arrival, and neither is a copy.";
  }
  if (stuck.unseen_phases >= 2) {
    return fmt::format(
        "{} of its phases have ended since this warp last saw one end, and a parity tells a phase "
        "only from the next. If they ended too soon, more threads arrive than mbarrier.init "
        "counts. Otherwise, let no thread get two phases ahead of this wait.",
        stuck.unseen_phases);
  }
  return fmt::format(
      "If nothing is meant to arrive before this wait, its parity is wrong: a wait with parity {} "
      "is for the end of phase {}, and one with parity {} would return at once. Otherwise, find "
      "the thread that should arrive, and see why it does not.",
      stuck.phase % 2, stuck.phase, 1 - stuck.phase % 2);
}

Finding missing_arrivals(Draft& draft, const StuckMbarrier& stuck) {
  draft.say(
      fmt::format("It was initialized at {} to expect {} in each phase, and this phase has "
                  "had {}.",
                  draft.cite(stuck.init_site), support::counted(stuck.expected, "arrival"),
                  stuck.expected - stuck.pending));
  say_who_else_is_stuck(draft, stuck);
  std::string cure = cure_for_missing_arrivals(stuck);
  if (stuck.at_barrier) {
    cure +=
        " If the thread that is held should arrive here later, its barrier is at fault. "
        "__syncthreads() waits for producers too, so give consumers a bar.sync with their own "
        "number and count of threads.";
  }
  return draft.finish(
      stuck.is_tolerated() ? FindingKind::api_misuse : FindingKind::sync,
      headline(stuck, "still expects " + support::counted(stuck.pending, "arrival")), cure);
}

}  // namespace

Finding put_into_words(Draft draft, const StuckMbarrier& stuck) {
  using enum StuckMbarrier::Outcome;
  if (stuck.outcome == deadlock) draft.mark_as_endless_wait();
  draft.cite(draft.actor.site);
  const char* const waits = stuck.outcome == deadlock ? "waits" : "waited in vain";
  if (stuck.init_site == no_site) {
    draft.say(fmt::format("{} {} for it.", draft.who(), waits));
    return never_initialized(draft, headline(stuck, "was never initialized"));
  }
  draft.say(fmt::format("{} {} for the end of its phase {}, counted from 0.", draft.who(), waits,
                        stuck.phase));
  if (stuck.outcome == trap) draft.say("The kernel then stopped at a trap.");
  return stuck.pending == 0 ? wrong_byte_count(draft, stuck) : missing_arrivals(draft, stuck);
}

Finding put_into_words(Draft draft, const ExcessArrival& arrival) {
  const std::string barrier = name_of(arrival.barrier);
  draft.cite(draft.actor.site);
  draft.say(fmt::format("{} arrived with a count of {}.", draft.who(), arrival.count));
  if (arrival.init_site == no_site)
    return never_initialized(draft, barrier + " was never initialized");
  draft.say(
      fmt::format("It was initialized at {} to expect {} in each phase, and this phase had had {}.",
                  draft.cite(arrival.init_site), support::counted(arrival.expected, "arrival"),
                  arrival.expected - arrival.pending));
  if (arrival.pending == 0) draft.say("The phase had not ended, since it still waited for bytes.");
  return draft.finish(
      FindingKind::sync, barrier + " gets more arrivals than it expects",
      arrival.is_repeated
          ? "This thread has announced the phase's bytes already. To refill a stage, it must first "
            "wait until the readers have released it: check that wait, and its parity. For several "
            "copies in one phase, run mbarrier.arrive.expect_tx once, with the sum of their bytes."
          : "Initialize it with the sum of the counts that arrive in each phase. If it counts one "
            "thread for a warp or a block, let only that thread arrive.");
}

}  // namespace course::sim
