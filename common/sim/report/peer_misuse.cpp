// The words for an access to the shared memory of another block, which may not be there.

#include <fmt/format.h>

#include <array>

#include "sim/report/draft.hpp"
#include "support/text.hpp"

namespace course::sim {
namespace {

Finding rank_outside_cluster(Draft& draft, const PeerMisuse& misuse, const char* did) {
  const unsigned rank = misuse.place.rank.value_or(0);
  const std::uint64_t blocks = draft.launch.cluster ? draft.launch.cluster->count() : 1;
  draft.say(fmt::format("{} {} {} in the block of rank {}{}, and its cluster has {}.", draft.who(),
                        did, name_of(misuse.place), rank,
                        rank == shared_address::last_rank ? " or more, or below 0" : "",
                        support::counted(blocks, "block")));
  if (!draft.launch.cluster) draft.blame(look_up(draft.launch.launched_at));
  return draft.finish(
      FindingKind::out_of_bounds, "access to the shared memory of a rank outside the cluster",
      draft.launch.cluster
          ? "A rank counts from 0 within the cluster, and is less than cluster.num_blocks(). Work "
            "it out from cluster.block_rank(), and not from blockIdx."
          : "The kernel was launched without clusters, so each block is alone in its own. Give the "
            "kernel __cluster_dims__, or the launch cudaLaunchAttributeClusterDimension.");
}

}  // namespace

Finding put_into_words(Draft draft, const PeerMisuse& misuse) {
  using enum PeerMisuse::Why;
  constexpr std::array verbs{"read", "wrote", "updated"};
  const char* const did = verbs.at(static_cast<std::size_t>(misuse.operation));
  if (misuse.why == no_such_rank) return rank_outside_cluster(draft, misuse, did);
  draft.say(fmt::format("{} {} {} of {}.{}", draft.who(), did, name_of(misuse.place),
                        owner_of(misuse.place, draft.actor, draft.launch), draft.others()));
  if (misuse.why == not_started) {
    draft.say("Nothing has told it that the other block is running yet.");
    return draft.finish(FindingKind::sync,
                        "a block uses the shared memory of another that may not have started",
                        "Call cluster.sync() in every block before the first access to another "
                        "block's shared memory. __syncthreads() waits only for the block itself.");
  }
  if (misuse.why == ended) {
    draft.say("Nothing makes that block wait for the access, and its memory ends with it.");
    return draft.finish(FindingKind::sync,
                        "a block can exit while another still uses its shared memory",
                        "Call cluster.sync() in every block after the last access to another "
                        "block's shared memory, and let no block return before it. A pipeline can "
                        "instead wait for the last arrivals at each of its mbarriers.");
  }
  return draft.finish(
      FindingKind::invalid_pointer,
      "this instruction cannot reach the shared memory of another block",
      "An address from mapa or map_shared_rank needs .shared::cluster or a generic access. Only "
      "the block that holds an mbarrier can set it up and wait for it, and ldmatrix, stmatrix and "
      "cp.async stay within their block.");
}

}  // namespace course::sim
