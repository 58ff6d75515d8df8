/// @file
/// The mistakes that are made with asynchronous operations and their mbarriers, as plain facts.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/shadow/actor.hpp"
#include "sim/shadow/region.hpp"

namespace course::sim {

enum class AsyncKind : std::uint8_t {
  // A thread waits for these in commit groups.
  copy,        ///< cp.async
  bulk_store,  ///< A bulk copy or reduction from shared to global memory
  multiply,    ///< wgmma.mma_async
  // These count their bytes on an mbarrier.
  bulk_load,   ///< A bulk copy from global to shared memory
  peer_copy,   ///< A bulk copy or reduction into the shared memory of a block of the cluster
  peer_store,  ///< st.async or red.async
};

constexpr bool completes_on_mbarrier(AsyncKind kind) { return kind >= AsyncKind::bulk_load; }
/// Whether it sees memory through the asynchronous proxy, and not as threads do.
constexpr bool uses_async_proxy(AsyncKind kind) {
  return kind != AsyncKind::copy && kind != AsyncKind::peer_store;
}

struct MbarrierName {
  Place place;
  std::uint32_t offset = 0;
};

/// Two accesses to the same bytes, of which at least one is asynchronous, are not in order.
struct AsyncHazard {
  enum class Why : std::uint8_t {
    // The earlier access is asynchronous, and may not be over.
    not_waited,
    not_committed,
    only_read,         ///< A store's thread has waited only until its source was read.
    waited_by_others,  ///< It has been waited for, but nothing makes this thread come after that.
    stale_wait,        ///< The wait at `wait_site` was for a phase that had ended before.
    opened_early,      ///< Its mbarrier's phase ended without it, after `announced` bytes.
    // The earlier access is a thread's own, and the later one is asynchronous.
    unordered,
    unfenced,             ///< They are in order, but no proxy fence lies between them.
    unfenced_quick_load,  ///< The same, for a load with too few bank conflicts to be overtaken.
    // There is no later access, since the block has ended.
    block_ended,
  };
  struct Access {
    std::optional<AsyncKind> kind;  ///< Empty for an ordinary load, store or atomic.
    bool writes = false;
  };

  Why why{};
  Place place;
  std::size_t offset = 0;
  Access later, earlier;
  Actor other;  ///< The thread that made or began the earlier access.
  std::optional<MbarrierName> barrier;
  std::uint32_t wait_site = no_site, announced = 0;

  /// Whether only the manual objects.
  [[nodiscard]] bool is_tolerated() const {
    return why == Why::unfenced_quick_load ||
           (why == Why::block_ended && earlier.kind == AsyncKind::bulk_store);
  }
};

/// Threads wait for a phase of an mbarrier that does not end.
struct StuckMbarrier {
  enum class Outcome : std::uint8_t {
    deadlock,
    trap,      ///< A thread has tried for long, and has then stopped the launch.
    given_up,  ///< A thread has tried for long, and has then gone on.
  };
  Outcome outcome{};
  MbarrierName barrier;
  std::uint32_t init_site = no_site;  ///< It stays so if nothing has initialized it.
  std::uint32_t phase = 0;            ///< How many of its phases have ended.
  std::uint32_t unseen_phases = 0;    ///< How many of those have since the warp's last wait there.
  std::uint32_t expected = 0, pending = 0;
  std::uint32_t announced = 0, delivered = 0;  ///< The bytes of this phase.
  std::uint32_t announced_at = no_site, copied_at = no_site;
  std::vector<Actor> others;        ///< A thread at each other line where threads are stuck.
  std::optional<Actor> at_barrier;  ///< A thread of the block that is held at an ordinary barrier.

  /// A program may put a time limit on a wait for other threads, and cope with its end.
  [[nodiscard]] bool is_tolerated() const { return outcome == Outcome::given_up && pending != 0; }
};

/// A thread arrives at an mbarrier with a count above what its phase still expects.
struct ExcessArrival {
  MbarrierName barrier;
  std::uint32_t init_site = no_site;
  std::uint32_t count = 0, expected = 0, pending = 0;
  bool is_repeated = false;  ///< The same thread has announced the bytes of this phase already.
};

/// The operands of a bulk copy that make no sense. Each comment says what `value` and `limit` are.
struct BadBulkCopy {
  enum class Why : std::uint8_t {
    size,              ///< The bytes, which are no multiple of 16.
    not_shared,        ///< The address.
    shared_alignment,  ///< Bytes past a multiple of `limit`.
    global_alignment,  ///< The same.
    shared_overrun,    ///< The first byte in `place`, and how many are copied.
    global_overrun,    ///< The same.
    map_overrun,       ///< The byte of `place` that the map leads to, and how many it describes.
    freed,             ///< `limit` is 1 if a map leads there.
    stray,             ///< The address. `limit` is 1 if a map holds it.
    map_not_in_gpu_memory,
    map_copied,     ///< It is in local or shared memory.
    map_alignment,  ///< Bytes past a multiple of 64.
    map_invalid,
    map_unfenced,    ///< The kernel has written it, and has no fence for tensor maps.
    rank,            ///< That of the instruction, and that of the map.
    box_alignment,   ///< The first coordinate, and the bytes of an element.
    negative_store,  ///< The coordinate, and its dimension.
    reduction_type,
    multicast_mask,     ///< The mask, and the blocks in the cluster.
    barrier_elsewhere,  ///< The mbarrier is not in the block that the bytes go to.
    swizzle_offset,     ///< Bytes past a multiple of `limit`. It is legal.
  };
  Why why{};
  std::int64_t value = 0, limit = 0;
  Place place;
};

}  // namespace course::sim
