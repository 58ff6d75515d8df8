// The words for an access that an asynchronous operation may overlap in time.

#include <fmt/format.h>

#include "sim/report/draft.hpp"
#include "support/text.hpp"

namespace course::sim {
namespace {

const char* noun_for(AsyncKind kind) {
  constexpr std::array nouns{"asynchronous copy", "bulk store",          "wgmma",
                             "bulk copy",         "copy between blocks", "asynchronous store"};
  return nouns.at(static_cast<std::size_t>(kind));
}

std::string with_article(AsyncKind kind) {
  const std::string noun = noun_for(kind);
  return (noun.starts_with('a') ? "an " : "a ") + noun;
}

/// "read it at a.cu:12", "began a bulk copy at a.cu:9 that writes it".
std::string deed_of(const Draft& draft, const Actor& actor, AsyncHazard::Access access,
                    const std::string& what) {
  if (!access.kind)
    return fmt::format("{} {} at {}", access.writes ? "wrote" : "read", what,
                       draft.line_and_caller(actor.site));
  return fmt::format("began {} at {} that {} {}", with_article(*access.kind),
                     draft.line_and_caller(actor.site), access.writes ? "writes" : "reads", what);
}

std::string mbarrier_cure(const Draft& draft, const AsyncHazard& hazard) {
  const std::string barrier = name_of(*hazard.barrier);
  if (hazard.later.kind && hazard.later.writes &&
      hazard.why <= AsyncHazard::Why::waited_by_others) {
    return fmt::format(
        "Give each copy bytes of its own. Refill a stage only after its readers have waited for it "
        "on {} and have released it. For a multicast, those are the readers in every block.",
        barrier);
  }
  switch (hazard.why) {
    case AsyncHazard::Why::stale_wait:
      return fmt::format(
          "The wait at {} returned at once, since it named a phase of {} that was already over. "
          "Wait with parity 0 the first time that a barrier is used, 1 the second time, and so on "
          "in turn. With several stages, the parity changes each time the stages start again.",
          draft.line_and_caller(hazard.wait_site), barrier);
    case AsyncHazard::Why::opened_early:
      if (hazard.announced == 0) {
        return fmt::format(
            "The phase of {} ended without the copy, since no bytes had been announced. Announce "
            "them before the last arrival, or with it: mbarrier.arrive.expect_tx.",
            barrier);
      }
      return fmt::format(
          "The phase of {} ended after the {} bytes that were announced at {}, and this copy was "
          "not among them. Announce the sum of the bytes of all the copies of a phase, also those "
          "that peers send. If the copy is for the next phase, it must wait until this thread has "
          "released the bytes.",
          barrier, hazard.announced, draft.line_and_caller(hazard.wait_site));
    case AsyncHazard::Why::waited_by_others:
      return fmt::format(
          "The copy completes on {}, and only other threads have waited for it there. Let each "
          "thread that uses the bytes wait for that phase too, or put __syncthreads() after the "
          "wait.",
          barrier);
    default:
      return fmt::format(
          "The copy completes on {}, and no __syncthreads() waits for it. First wait for the phase "
          "there, with mbarrier.try_wait in a loop until it returns true.",
          barrier);
  }
}

std::string group_cure(const AsyncHazard& hazard) {
  const AsyncKind kind = *hazard.earlier.kind;
  const std::string prefix = kind == AsyncKind::copy       ? "cp.async"
                             : kind == AsyncKind::multiply ? "wgmma"
                                                           : "cp.async.bulk";
  const bool read_is_enough = kind == AsyncKind::bulk_store && hazard.place.space == Space::shared;
  const std::string wait = prefix + (read_is_enough ? ".wait_group.read" : ".wait_group");
  switch (hazard.why) {
    case AsyncHazard::Why::not_committed:
      return fmt::format(
          "It is in no group yet, and a wait covers only groups. Put {}.commit_group after it, and "
          "then {}, in the thread that began it.",
          prefix, wait);
    case AsyncHazard::Why::only_read:
      return "cp.async.bulk.wait_group.read waits only until shared memory has been read. Leave "
             "out the .read to wait until global memory has been written.";
    case AsyncHazard::Why::waited_by_others:
      return fmt::format(
          "The thread that began it has waited with {}, but nothing makes this thread come after "
          "that wait. Wait first, and only then pass the barrier, or arrive at the mbarrier, that "
          "frees the memory.",
          wait);
    default:
      if (kind == AsyncKind::multiply && hazard.later.kind == AsyncKind::bulk_load) {
        return "Release a stage only after a wait has covered its wgmmas: wgmma.wait_group N "
               "leaves "
               "the newest N groups running. Refill it only after every warpgroup that reads it "
               "has released it, so check the count and the parity of the producer's wait too.";
      }
      return fmt::format(
          "The thread that began it must first wait with {} N, which leaves its newest N groups "
          "running. Other threads need a barrier, or an mbarrier, after that wait.",
          wait);
  }
}

Finding unfinished(Draft& draft, const AsyncHazard& hazard) {
  const AsyncKind kind = *hazard.earlier.kind;
  const std::string place = name_of(hazard.place);
  const std::string message =
      !hazard.earlier.writes
          ? fmt::format("{} is overwritten while {} may still read it", place, with_article(kind))
      : hazard.later.writes
          ? fmt::format("{} is written while {} may still write it", place, with_article(kind))
          : fmt::format("read from {} before its {} is sure to have arrived", place,
                        noun_for(kind));
  if (hazard.wait_site != no_site) draft.cite(hazard.wait_site);
  if (kind == AsyncKind::bulk_store && hazard.later.kind == kind && hazard.later.writes)
    draft.say("Two bulk stores write the same bytes. Is a box sent twice, or to the wrong place?");
  return draft.finish(FindingKind::missing_wait, message,
                      hazard.barrier ? mbarrier_cure(draft, hazard) : group_cure(hazard));
}

Finding unordered(Draft& draft, const AsyncHazard& hazard) {
  const std::string operation = with_article(*hazard.later.kind), place = name_of(hazard.place);
  draft.say("Nothing makes one wait for the other.");
  if (!hazard.later.writes) {
    return draft.finish(
        FindingKind::race,
        fmt::format("{} reads {} while threads may still write it", operation, place),
        "Let each thread that writes run fence.proxy.async. Then let them all meet, as at "
        "__syncthreads(), before the operation begins.");
  }
  return draft.finish(
      FindingKind::race,
      fmt::format("{} refills {} while threads may still {} it", operation, place,
                  hazard.earlier.writes ? "write" : "read"),
      "Begin the copy only once every thread is done with the old contents: after __syncthreads(), "
      "or after a wait for an mbarrier at which they all arrive after their last access. A thread "
      "that arrives for its whole warp needs __syncwarp() first.");
}

Finding late_load(Draft& draft, const AsyncHazard& hazard) {
  return draft.finish(
      hazard.is_tolerated() ? FindingKind::api_misuse : FindingKind::race,
      fmt::format("a bulk copy refills {} while a load from it may still be on its way",
                  name_of(hazard.place)),
      "The loaded value is used only after the barrier or the arrival that frees the memory, and "
      "neither waits for a load. Run fence.proxy.async.shared::cta between the load and that "
      "release, or use the value first.");
}

Finding unfenced(Draft& draft, const AsyncHazard& hazard) {
  if (!hazard.earlier.writes) return late_load(draft, hazard);
  const char* fence = hazard.place.space == Space::shared ? "fence.proxy.async.shared::cta"
                                                          : "fence.proxy.async.global";
  return draft.finish(
      FindingKind::race,
      fmt::format("no proxy fence between a store to {} and the {} that {} it",
                  name_of(hazard.place), noun_for(*hazard.later.kind),
                  hazard.later.writes ? "overwrites" : "reads"),
      fmt::format("Bulk copies and wgmma reach memory by another path than threads do, the "
                  "asynchronous proxy, and a barrier does not order the two paths. Let each thread "
                  "run {} after its last store, and before the barrier.",
                  fence));
}

Finding block_ended(Draft& draft, const AsyncHazard& hazard) {
  const AsyncKind kind = *hazard.earlier.kind;
  draft.say(fmt::format("{} began it, and nothing waited for it.", draft.who()));
  if (!hazard.barrier && kind == AsyncKind::peer_copy) {
    return draft.finish(FindingKind::missing_wait,
                        "a block ends while a copy to a peer may still read its shared memory",
                        "Only the block that receives the bytes can wait for them. Put a cluster "
                        "barrier after that wait, before either block ends.");
  }
  if (!hazard.barrier) {
    return draft.finish(hazard.is_tolerated() ? FindingKind::api_misuse : FindingKind::missing_wait,
                        "a block ends while a bulk store may still read its shared memory",
                        "Before the thread ends, let it run cp.async.bulk.commit_group and then "
                        "cp.async.bulk.wait_group.read 0.");
  }
  return draft.finish(
      FindingKind::missing_wait,
      fmt::format("a block ends while {} may still write its shared memory", with_article(kind)),
      fmt::format(
          "The copy and its mbarrier need the block's memory. Wait for every copy on {}, and "
          "begin none for tiles past the last one.",
          name_of(*hazard.barrier)));
}

}  // namespace

Finding put_into_words(Draft draft, const AsyncHazard& hazard) {
  if (hazard.why == AsyncHazard::Why::block_ended) return block_ended(draft, hazard);
  draft.blame(draft.site(hazard.other.site).location);
  for (const Location& call : draft.site(hazard.other.site).related) draft.blame(call);
  draft.say(fmt::format(
      "{} {}, and {} {}.", draft.who(),
      deed_of(draft, draft.actor, hazard.later, fmt::format("byte {}", hazard.offset)),
      name_of(hazard.other, draft.launch), deed_of(draft, hazard.other, hazard.earlier, "it")));
  draft.say_origin(hazard.place);
  if (hazard.why == AsyncHazard::Why::unordered) return unordered(draft, hazard);
  if (hazard.why >= AsyncHazard::Why::unfenced) return unfenced(draft, hazard);
  return unfinished(draft, hazard);
}

}  // namespace course::sim
