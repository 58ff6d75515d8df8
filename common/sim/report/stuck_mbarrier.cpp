// The words for an mbarrier whose phase never ends.

#include <fmt/format.h>

#include "sim/report/draft.hpp"
#include "support/text.hpp"

namespace course::sim {
namespace {

Finding wrong_byte_count(Draft& draft, const StuckMbarrier& stuck) {
  const auto at = [&](std::uint32_t site) {
    if (site == no_site) return std::string();
    draft.blame(draft.site(site).location);
    return " (" + draft.line(site) + ")";
  };
  const std::string announced_at = at(stuck.announced_at), copied_at = at(stuck.copied_at);
  draft.say(fmt::format(
      "All its arrivals have come. It was told to expect {}{}, and copies have "
      "brought {}{}.",
      support::counted(stuck.announced, "byte"), announced_at, stuck.delivered, copied_at));
  const std::string barrier = name_of(stuck.barrier);
  return draft.finish(
      FindingKind::sync,
      stuck.announced > stuck.delivered
          ? fmt::format("deadlock: {} still expects {}", barrier,
                        support::counted(stuck.announced - stuck.delivered, "byte"))
          : fmt::format("deadlock: {} gets {} more than it expects", barrier,
                        support::counted(stuck.delivered - stuck.announced, "byte")),
      "In each phase, announce exactly the bytes that the copies on this barrier bring: bytes, not "
      "elements. A tensor copy always counts its whole box, also where that sticks out of the "
      "tensor, and a multicast counts in every block that it reaches.");
}

Finding missing_arrivals(Draft& draft, const StuckMbarrier& stuck) {
  draft.blame(draft.site(stuck.init_site).location);
  draft.say(
      fmt::format("It was initialized at {} to expect {} in each phase, and this phase has "
                  "had {}.",
                  draft.line(stuck.init_site), support::counted(stuck.expected, "arrival"),
                  stuck.expected - stuck.pending));
  const std::string count_cure =
      "The count in mbarrier.init must be the number of arrivals in each phase. A wait is no "
      "arrival, and neither is a copy.";
  const std::string parity_cure = fmt::format(
      "If nothing is meant to arrive before this wait, its parity is wrong: a wait with parity {} "
      "is for the end of phase {}, and one with parity {} would return at once. Otherwise, find "
      "the thread that should arrive, and see why it does not.",
      stuck.phase % 2, stuck.phase, 1 - stuck.phase % 2);
  return draft.finish(FindingKind::sync,
                      fmt::format("deadlock: {} still expects {}", name_of(stuck.barrier),
                                  support::counted(stuck.pending, "arrival")),
                      stuck.pending == stuck.expected ? parity_cure : count_cure);
}

}  // namespace

Finding put_into_words(Draft draft, const StuckMbarrier& stuck) {
  draft.mark_as_endless_wait();
  if (stuck.init_site == no_site) {
    draft.say(fmt::format("{} waits for it.", draft.who()));
    return draft.finish(
        FindingKind::sync,
        fmt::format("deadlock: {} was never initialized", name_of(stuck.barrier)),
        "Let one thread run mbarrier.init, and put __syncthreads() before any other uses it.");
  }
  draft.say(fmt::format("{} waits for the end of its phase {}, counted from 0.", draft.who(),
                        stuck.phase));
  Finding finding =
      stuck.pending == 0 ? wrong_byte_count(draft, stuck) : missing_arrivals(draft, stuck);
  for (const Actor& other : stuck.others) {
    finding.detail +=
        fmt::format(" {} is stuck too, at {}.", support::capitalized(name_of(other, draft.launch)),
                    draft.line(other.site));
  }
  return finding;
}

}  // namespace course::sim
