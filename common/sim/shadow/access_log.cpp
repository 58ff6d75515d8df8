#include "sim/shadow/access_log.hpp"

namespace course::sim {
namespace {

bool go_to_same_bytes(AccessGroup a, AccessGroup b) {
  if (a.lanes() != b.lanes() || a.bytes() != b.bytes() || a.begin() != b.begin()) return false;
  if (a.pattern->following == b.pattern->following && std::has_single_bit(a.run_starts()))
    return true;
  return lanes_where([&](unsigned lane) { return a.offset(lane) != b.offset(lane); }) == 0;
}

}  // namespace

void AccessLog::restart(std::uint64_t barrier) {
  barrier_ = barrier;
  last_serial_ = no_serial;
  open_ = true;
  kinds_ = count_ = covered_ = 0;
  read_ = changed_ = {};
  patterns_.clear();
}

bool AccessLog::try_add(AccessGroup group, Record record, unsigned warp) {
  constexpr std::uint32_t most = 8192;
  if (count_ == most || !is_race_free(group, record.kind(), warp)) return false;
  if (count_ == accesses_.size()) accesses_.resize(std::max(2 * count_, 64U));
  if (const std::uint64_t serial = group.pattern->serial; serial != last_serial_) {
    last_serial_ = serial != 0 ? serial : no_serial;
    last_pattern_ = patterns_.size();
    patterns_.push_back(*group.pattern);
  }
  kinds_ |= bit_of(record.kind());
  append(group, record, warp);
  return true;
}

bool AccessLog::is_disjoint(AccessGroup group, AccessKind kind, unsigned warp) {
  if (is_write(kind) && !group.pattern->ascends) return false;
  const auto extent_of = [](AccessGroup any) { return Extent{any.begin(), any.end()}; };
  for (const Access& access : accesses().subspan(covered_))
    (is_read(access.record.kind()) ? read_ : changed_).cover(extent_of(group_of(access)));
  covered_ = count_;
  const Extent extent = extent_of(group);
  if (!changed_.overlaps(extent) && (is_read(kind) || !read_.overlaps(extent))) return true;

  // With a longer log than this, shadow memory gives the answer sooner than a search does.
  constexpr std::uint32_t worth_a_search = 64;
  if (count_ > worth_a_search) return false;
  const unsigned conflicts = conflicts_of(kind);
  return std::ranges::all_of(accesses(), [&](const Access& earlier) {
    if ((conflicts & bit_of(earlier.record.kind())) == 0) return true;
    const AccessGroup other = group_of(earlier);
    // Overlap is harmless if each thread only returns to its own element.
    return !extent_of(other).overlaps(extent) ||
           (earlier.warp == warp && group.pattern->ascends && go_to_same_bytes(group, other));
  });
}

void AccessLog::verify_race_free(AccessGroup group, AccessKind kind, unsigned warp) const {
  const auto compare = [&](AccessGroup other, AccessKind other_kind, unsigned other_warp) {
    if (!can_race(kind, other_kind, Scope::block) || other.end() <= group.begin() ||
        group.end() <= other.begin())
      return;
    for_each_lane(group.lanes(), [&](unsigned lane) {
      for_each_lane(other.lanes(), [&](unsigned other_lane) {
        const std::uint32_t a = group.offset(lane), b = other.offset(other_lane);
        const bool overlap = a < b + other.bytes() && b < a + group.bytes();
        verify(!overlap || (warp == other_warp && lane == other_lane),
               "no two accesses in the log of a shared variable race");
      });
    });
  };
  compare(group, kind, warp);
  for (const Access& earlier : accesses())
    compare(group_of(earlier), earlier.record.kind(), earlier.warp);
}

}  // namespace course::sim
