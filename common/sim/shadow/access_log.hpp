/// @file
/// The accesses to a shared variable since a barrier, for as long as they plainly do not race.
///
/// In a correct kernel that mostly lasts until the next barrier, which makes them history. They
/// then never have to be entered in the shadow.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/shadow/access_group.hpp"
#include "sim/shadow/shadow_memory.hpp"

namespace course::sim {

class AccessLog {
 public:
  /// Forgets everything if the barrier with this stamp is a new one.
  void advance_to(std::uint64_t barrier) {
    if (barrier != barrier_) restart(barrier);
  }

  /// Whether the access is sure to race with nothing since the barrier, nor with itself.
  [[nodiscard]] bool is_race_free(AccessGroup group, AccessKind kind, unsigned warp) {
    return open_ && (holds_only_harmless(kind) || is_disjoint(group, kind, warp));
  }

  /// Keeps the access if it is clear and there is room.
  bool try_add(AccessGroup group, Record record, unsigned warp);

  /// The same for more of what it took last, in a few steps. It may refuse what add() would take.
  bool try_add_same_pattern(std::uint64_t barrier, AccessGroup group, Record record,
                            unsigned warp) {
    if (barrier != barrier_ || group.pattern->serial != last_serial_ ||
        !holds_only_harmless(record.kind()) || count_ == accesses_.size())
      return false;
    append(group, record, warp);
    return true;
  }

  /// Calls `visit(group, record, warp)` for each access, and takes no more until the next barrier.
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
  [[nodiscard]] bool holds_only_harmless(AccessKind kind) const {
    return !is_write(kind) && (kinds_ & ~bit_of(kind)) == 0;
  }
  [[nodiscard]] bool is_disjoint(AccessGroup group, AccessKind kind, unsigned warp);
  void append(AccessGroup group, Record record, unsigned warp) {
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

  Extent read_, changed_;
  std::uint32_t covered_ = 0;  ///< How many accesses those two cover.
};

}  // namespace course::sim
