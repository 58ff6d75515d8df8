/// @file
/// The mistakes that the checks find, as plain facts. report/ puts them into words.
#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <set>
#include <tuple>
#include <variant>

#include "sim/shadow/access_group.hpp"
#include "sim/shadow/async_facts.hpp"
#include "sim/shadow/pattern_facts.hpp"
#include "sim/shadow/texture_facts.hpp"
#include "sim/shadow/warpgroup_facts.hpp"

namespace course::sim {

struct BadAccess {
  enum class Why : std::uint8_t {
    outside,
    misaligned,
    freed,
    stray,
    constant,
    bad_free,
    bad_call,
    stack_overflow
  };
  Why why{};
  Operation operation{};
  Place place;
  Address address = 0;
  std::int64_t offset = 0;  ///< From the start of the place.
  std::uint32_t bytes = 0;
};

struct Race {
  /// What the program lacks, if it tries to order the two accesses with a signal.
  enum class Gap : std::uint8_t {
    unknown,
    no_release,     ///< The signal that is read at `gap_site` did not carry the earlier access.
    no_acquire,     ///< That signal did carry it, but nothing acquired it.
    narrow_fence,   ///< The fence at `gap_site` reaches no further than `gap_scope`.
    narrow_signal,  ///< A signal in shared memory carried it from a peer, but at block scope.
    narrow_access   ///< Both accesses are atomic, but one only within `gap_scope`.
  };
  /// The block of `other` once shadow memory knows only that it was a different one.
  static constexpr std::uint64_t some_block = ~std::uint64_t{0};

  Place place;
  std::size_t offset = 0;
  std::uint32_t bytes = 0;
  AccessKind kind{}, other_kind{};
  Actor other;
  Gap gap = Gap::unknown;
  Scope gap_scope = Scope::block;
  bool between_peers = false;  ///< The threads are in different blocks of one cluster.
  std::uint32_t gap_site = no_site;
  std::uint32_t last_barrier = no_site;  ///< The last one that the block had passed

  [[nodiscard]] bool has_narrow_scope() const { return gap >= Gap::narrow_fence; }
};

/// A limit that has kept the race check from comparing some accesses.
enum class RaceCheckLimit : std::uint8_t { ticks, clocks, readers, records, pending_copies };

/// The use of a value that nothing had set.
struct Unwritten {
  bool in_register = false;
  Place place;
  std::size_t offset = 0;
  std::uint32_t bytes = 0, used_at = no_site;
  std::uint32_t copied_at = no_site;  ///< An asynchronous copy that is on its way there.
  bool in_argument = false;           ///< It is at `offset` in the kernel's arguments.
  bool is_asm_output = false;         ///< It is a register that an `asm` statement was to write.
  bool partly_set = false;
};

struct BadSync {
  enum class Why : std::uint8_t {
    different_barriers,  ///< `other` waits at another one.
    barrier_skipped,     ///< `other` went past it.
    barrier_never_fills,
    lanes_missing,  ///< `lanes` are in `mask` and never come; `other` is one of them.
    lanes_skip,     ///< `lanes` are in `mask`, but go past the call and end.
    not_in_mask,
    source_lane_absent,  ///< A shuffle read from `lanes`, which took no part.
    endless_wait,
    grid_not_cooperative,
    cluster_barrier_never_fills,  ///< `other` has not arrived, and cannot go on.
    cluster_barrier_skipped,      ///< `other` went past it.
    block_ends_without_arrival,   ///< That of `other` did some work, and ended. It is only a note.
    arrives_twice,                ///< `other` is the arrival before.
    waits_without_arrival,
    warp_splits_at_cluster_barrier,  ///< `other`, of the same warp, is at another barrier.
  };
  Why why{};
  Actor other{.site = no_site};
  LaneMask mask = 0, lanes = 0;
};

/// An access to the shared memory of another block of the cluster, which may not be there.
struct PeerMisuse {
  enum class Why : std::uint8_t {
    not_started,
    ended,
    no_such_rank,
    out_of_reach  ///< The instruction is only for the block's own shared memory.
  };
  Why why{};
  Operation operation{};
  Place place;  ///< With the rank of its owner.
};

struct Mistake {
  Actor actor;
  std::variant<BadAccess, Race, Unwritten, BadSync, NonFinite, RestrictOverlap, SharedOverlap,
               PaddingAccess, TextureMisuse, PeerMisuse, AsyncHazard, StuckMbarrier, ExcessArrival,
               BadBulkCopy, WarpgroupMisuse>
      facts;
};

/// How close the two threads of a race are: 2 within a warp, 1 within a block, and otherwise 0. The
/// widest race is the one to report, since its cure covers the closer ones too.
int nearness(const Mistake& mistake);

/// Keeps one example of each mistake, that of the lowest thread, and counts the threads.
class MistakeLog {
 public:
  struct Entry {
    Mistake example;
    /// The lowest block that made the mistake, and its place in the order of this log's mistakes.
    std::pair<std::uint64_t, std::uint64_t> first_seen{UINT64_MAX, 0};
    std::uint64_t threads = 0;
    /// The threads already counted, in each block that is still running.
    std::map<std::uint64_t, std::bitset<1024>> counted;
  };
  /// Mistakes are the same if they agree in the type of their facts, in `why` and the operation,
  /// and in their one or two sites.
  using Key = std::tuple<std::size_t, unsigned, std::uint32_t, std::uint32_t>;

  void add(const Mistake& mistake);
  void note_cut_short(RaceCheckLimit limit) { limits_.insert(limit); }
  void forget_block(std::uint64_t block);
  void merge(const MistakeLog& other);

  [[nodiscard]] const std::map<Key, Entry>& entries() const { return entries_; }
  [[nodiscard]] const std::set<RaceCheckLimit>& limits_met() const { return limits_; }

 private:
  std::set<RaceCheckLimit> limits_;
  std::map<Key, Entry> entries_;
  std::uint64_t clock_ = 0;
};

}  // namespace course::sim
