/// @file
/// Defers the race check of a shared variable, by logging the accesses since the last barrier.
///
/// An access is logged only if a cheap test proves that it races with nothing in the log. In a
/// correct kernel that usually holds until the next barrier, which orders all these accesses before
/// any later one. The log is then dropped, and shadow memory is never touched. If the test fails,
/// the log is replayed into shadow memory, which decides.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/program/verify.hpp"
#include "sim/shadow/access_group.hpp"
#include "sim/shadow/shadow_memory.hpp"

namespace course::sim {

class AccessLog {
 public:
  /// Takes the stamp of the block's latest barrier, and empties the log if that is a new one.
  void advance_to(std::uint64_t barrier) {
    if (barrier != barrier_) restart(barrier);
  }

  /// Whether the access is sure to race with nothing since the barrier, nor with itself.
  [[nodiscard]] bool is_race_free(AccessGroup group, AccessKind kind, unsigned warp) {
    return open_ && (holds_only(kind) || is_disjoint(group, kind, warp));
  }

  /// Logs the access if it is race-free and there is room. False if it does not.
  bool try_add(AccessGroup group, Record record, unsigned warp);

  /// A fast path of try_add() for an access that has the pattern of the last one logged, while the
  /// log holds only reads or only atomics of the same kind. If it returns false, call try_add().
  bool try_add_same_pattern(std::uint64_t barrier, AccessGroup group, Record record,
                            unsigned warp) {
    if (barrier != barrier_ || group.pattern->serial != last_serial_ ||
        !holds_only(record.kind()) || count_ == accesses_.size())
      return false;
    append(group, record, warp);
    return true;
  }

  /// Empties the log through `visit(group, record, warp)`, and closes it until the next barrier.
  template <class Visit>
  void drain(Visit visit) {
    for (const Access& access : accesses()) visit(group_of(access), access.record, access.warp);
    count_ = 0;
    last_serial_ = no_serial;
    open_ = false;
  }

 private:
  static constexpr std::uint64_t no_serial = ~std::uint64_t{0};

  struct Extent {
    std::uint32_t begin = ~0U, end = 0;

    void cover(Extent other) {
      begin = std::min(begin, other.begin);
      end = std::max(end, other.end);
    }
    [[nodiscard]] bool overlaps(Extent other) const {
      return begin < other.end && other.begin < end;
    }
  };
  struct Access {
    Record record;
    std::uint32_t shift = 0;
    std::uint16_t pattern = 0, warp = 0;
  };

  void restart(std::uint64_t barrier);
  /// Whether `kind` is a read or an atomic, and every logged access is of that same kind.
  [[nodiscard]] bool holds_only(AccessKind kind) const {
    return !is_write(kind) && (kinds_ & ~bit_of(kind)) == 0;
  }
  /// Whether the access shares no byte with a conflicting access by another thread. It may say no
  /// when it cannot tell cheaply.
  [[nodiscard]] bool is_disjoint(AccessGroup group, AccessKind kind, unsigned warp);
  /// The slow twin of is_race_free(), which compares every pair of threads.
  void verify_race_free(AccessGroup group, AccessKind kind, unsigned warp) const;
  void append(AccessGroup group, Record record, unsigned warp) {
    if constexpr (verifies_fast_paths) verify_race_free(group, record.kind(), warp);
    accesses_[count_++] = {record, group.shift, last_pattern_, static_cast<std::uint16_t>(warp)};
  }
  [[nodiscard]] std::span<const Access> accesses() const { return {accesses_.data(), count_}; }
  [[nodiscard]] AccessGroup group_of(const Access& access) const {
    return {&patterns_[access.pattern], access.shift};
  }

  std::uint64_t barrier_ = 0, last_serial_ = no_serial;
  std::uint16_t last_pattern_ = 0;
  bool open_ = true;
  unsigned kinds_ = 0;
  std::uint32_t count_ = 0;  ///< How many of `accesses_` are in use.
  std::vector<Access> accesses_;
  std::vector<AccessPattern> patterns_;

  /// The ranges that cover the logged reads and the other accesses. They are updated lazily.
  Extent read_, changed_;
  std::uint32_t covered_ = 0;  ///< How many logged accesses `read_` and `changed_` cover.
};

}  // namespace course::sim
