// The words for threads that do not meet as they must.

#include <fmt/format.h>

#include "sim/report/draft.hpp"
#include "support/text.hpp"

namespace course::sim {

Finding put_into_words(Draft draft, const BadSync& sync) {
  using enum BadSync::Why;
  constexpr auto barrier_message = "not all threads of the block reach this barrier";
  constexpr auto barrier_cure =
      "Every thread of a block must reach the same __syncthreads(). Move it out of "
      "the if or the loop that only some threads enter.";
  constexpr auto mask_cure =
      "Every thread that the mask names must make the same call. Move the call out of the if, or "
      "work out the mask before it with __ballot_sync.";
  constexpr auto cluster_message = "not all threads of the cluster reach this barrier";
  constexpr auto cluster_cure =
      "Every thread of every block of the cluster must call cluster.sync() equally often. Move it "
      "out of the if or the loop that only some threads or blocks enter.";
  constexpr auto pairing_cure =
      "Each thread must arrive and wait in turn: one barrier_arrive(), and then one "
      "barrier_wait(). cluster.sync() does both.";
  switch (sync.why) {
    case different_barriers:
      draft.say(fmt::format("{} waits here, while {} waits at {}.", draft.who(),
                            name_of(sync.other, draft.launch), draft.line(sync.other.site)));
      draft.blame(draft.site(sync.other.site).location);
      return draft.finish(FindingKind::sync, barrier_message, barrier_cure);
    case barrier_skipped:
    case cluster_barrier_skipped:
      draft.say(fmt::format("{} waits here, while {} goes past it and on to the end of the kernel.",
                            draft.who(), name_of(sync.other, draft.launch)));
      return sync.why == barrier_skipped
                 ? draft.finish(FindingKind::sync, barrier_message, barrier_cure)
                 : draft.finish(FindingKind::sync, cluster_message, cluster_cure);
    case barrier_never_fills:
      draft.say(fmt::format("{} waits here, and no thread of its block can go on.", draft.who()));
      return draft.finish(
          FindingKind::sync, "deadlock: the threads that this barrier waits for never come",
          "Check that all threads use the same barrier, and the same count of threads.");
    case lanes_missing:
    case lanes_skip:
      draft.say(fmt::format("{} waits with the mask {:#010x}, but {} {}.", draft.who(), sync.mask,
                            name_of(sync.other, draft.launch),
                            sync.why == lanes_skip ? "goes past the call"
                                                   : "waits at " + draft.line(sync.other.site)));
      return draft.finish(FindingKind::sync,
                          fmt::format("{} that the mask names never {} this call",
                                      support::counted(std::popcount(sync.lanes), "lane"),
                                      std::has_single_bit(sync.lanes) ? "reaches" : "reach"),
                          mask_cure);
    case not_in_mask:
      draft.say(fmt::format("{} is lane {}, and the mask is {:#010x}.{}", draft.who(),
                            draft.actor.thread % warp_size, sync.mask, draft.others()));
      return draft.finish(
          FindingKind::sync, "a thread makes a warp-wide call with a mask that leaves it out",
          "The mask must have a bit for each thread that makes the call: 0xffffffff "
          "for a whole warp.");
    case source_lane_absent:
      draft.say(fmt::format(
          "{} read from lane {}, which {}. The value is undefined, and it was used.", draft.who(),
          first_lane(sync.lanes),
          (sync.mask & sync.lanes) != 0 ? "the mask names but which did not make the call"
                                        : "is not in the mask"));
      return draft.finish(
          FindingKind::sync, "shuffle from a lane that takes no part in it",
          "Let all 32 lanes make the call, and give those without data a value that "
          "does no harm, such as 0 for a sum.");
    case endless_wait:
      draft.mark_as_endless_wait();
      draft.say(
          fmt::format("{} goes round this loop, and no thread can change what it waits for.{}",
                      draft.who(), draft.others()));
      return draft.finish(
          FindingKind::sync, "deadlock: this loop never ends",
          "Check that the condition can change. A flag must be volatile or atomic, or "
          "it is read only once; a lock must be released; and a block cannot wait for "
          "one that has no room to start.");
    case cluster_barrier_never_fills:
      draft.say(fmt::format(
          "{} waits here for its whole cluster, but {} has not arrived: it is held at {}.",
          draft.who(), name_of(sync.other, draft.launch), draft.line(sync.other.site)));
      draft.blame(draft.site(sync.other.site).location);
      return draft.finish(FindingKind::sync,
                          "deadlock: not all threads of the cluster reach this barrier",
                          cluster_cure);
    case warp_splits_at_cluster_barrier:
      draft.say(fmt::format("{} is here, while {} of the same warp is at {}.", draft.who(),
                            name_of(sync.other, draft.launch), draft.line(sync.other.site)));
      draft.blame(draft.site(sync.other.site).location);
      return draft.finish(FindingKind::sync, cluster_message, cluster_cure);
    case block_ends_without_arrival:
      draft.say(fmt::format(
          "{} waits here, while {} does its work and ends without arriving. A GPU then stops "
          "waiting for that block, and nothing orders its accesses.",
          draft.who(), name_of_block(sync.other.block, draft.launch)));
      return draft.finish(FindingKind::api_misuse,
                          "not all blocks of the cluster reach this barrier", cluster_cure);
    case arrives_twice:
      draft.say(fmt::format("{} arrived at {}, and has not waited since.{}", draft.who(),
                            draft.line(sync.other.site), draft.others()));
      draft.blame(draft.site(sync.other.site).location);
      return draft.finish(FindingKind::sync, "a thread arrives twice at the cluster's barrier",
                          pairing_cure);
    case waits_without_arrival:
      draft.say(fmt::format("{} waits for a barrier that also waits for it.{}", draft.who(),
                            draft.others()));
      return draft.finish(FindingKind::sync,
                          "a thread waits at the cluster's barrier without having arrived",
                          pairing_cure);
    case grid_not_cooperative:
      break;
  }
  draft.blame(look_up(draft.launch.launched_at));
  draft.say(fmt::format("{} tried to wait for the whole grid.", draft.who()));
  return draft.finish(FindingKind::sync, "grid sync in a kernel that was not launched for it",
                      "Launch it with cudaLaunchCooperativeKernel.");
}

}  // namespace course::sim
