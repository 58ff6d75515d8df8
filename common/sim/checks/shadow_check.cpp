#include "sim/checks/shadow_check.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "sim/checks/race_verdict.hpp"
#include "sim/machine/block.hpp"
#include "sim/program/verify.hpp"
#include "sim/shadow/spin_lock.hpp"

namespace course::sim {
namespace {

/// The bits in which the records of one thread of one block agree.
std::uint64_t owner_bits(const HappensBefore& happens_before) {
  return Record::thread_bits | happens_before.block_bits() << Record::stamp_shift;
}

/// Checks one warp's access against the shadow memory of one region, cell by cell.
class ShadowCheck {
 public:
  ShadowCheck(Warp& warp, AccessGroup group, Record access, const std::byte* to_be_stored,
              SpeculativeRaces* found)
      : warp_(warp),
        happens_before_(warp.block.happens_before),
        group_(group),
        region_(group.region()),
        shadow_(*region_.shadow),
        pool_(warp.core.checks.records),
        access_(access),
        values_(to_be_stored),
        speculative_(found),
        conflicts_(conflicts_of(access.kind())),
        in_block_(region_.place.space == Space::shared && !region_.place.rank),
        // Blocks reuse a shared variable's shadow without clearing it. An earlier block's records
        // have lower stamps, so they count as ordered.
        past_begin_(in_block_ ? 0 : happens_before_.first_stamp()),
        past_length_(happens_before_.barrier_stamp() - past_begin_) {}

  void run() {
    const bool locking = is_global() && warp_.core.grid.parallel;
    LaneMask starts = group_.run_starts();
    if (!group_.is_one_run() && values_ == nullptr && speculative_ == nullptr) starts &= ~repeats();
    const LaneMask to_spill = keeps_all_reads() ? group_.run_starts() & ~starts : 0;
    if (group_.pattern->following == 0 && to_spill == 0 && speculative_ == nullptr)
      starts = record_exclusive_lanes(starts, locking);
    // Lanes mostly stay in one page, whose lock is then taken once.
    const ShadowPage* held = nullptr;
    std::optional<SpinLock> lock;
    for_each_lane(starts, [&](unsigned lane) {
      std::uint32_t begin = group_.offset(lane) + shadow_.skew();
      const std::uint32_t end = begin + group_.run_bytes(lane);
      mine_ = access_.by(warp_.index * warp_size + lane, begin);
      value_shift_ = lane * group_.bytes() - begin;
      while (begin < end) {
        const std::uint32_t stop =
            std::min(end, (begin / ShadowPage::bytes + 1) * ShadowPage::bytes);
        ShadowPage& page = shadow_.page(begin);
        if (locking && std::exchange(held, &page) != &page) lock.emplace(page.locked, true);
        visit(page, begin, stop);
        if (to_spill != 0 && (to_spill >> lane & 2) != 0)
          spill(page, mine_, begin, stop - begin, std::countr_one(to_spill >> lane >> 1));
        if (values_ != nullptr) copy_run(stored(begin), to_store(begin), stop - begin);
        begin = stop;
      }
    });
  }

 private:
  [[nodiscard]] bool is_global() const { return region_.place.space != Space::shared; }

  /// The fast path for lanes that each go to a cell of their own size, which no other thread has
  /// accessed since a barrier. It stops at the first lane that does not, and returns those left.
  [[gnu::noinline]] LaneMask record_exclusive_lanes(LaneMask lanes, bool locking) {
    const AccessGroup group = group_;
    const Record access = access_;
    const std::uint32_t skew = shadow_.skew(), bytes = group.bytes();
    const unsigned first_thread = warp_.thread(0), shift = access.size_log();
    const std::uint64_t begin = past_begin_, length = past_length_,
                        owner = owner_bits(happens_before_);
    const bool writes = is_write(access.kind()), in_block = in_block_;
    const std::byte* const values = values_;
    std::byte* const data = region_.data;

    const ShadowPage* held = nullptr;
    std::optional<SpinLock> lock;
    for (; lanes != 0; lanes &= lanes - 1) {
      const unsigned lane = first_lane(lanes);
      const std::uint32_t offset = group.offset(lane) + skew;
      ShadowPage& page = shadow_.page(offset);
      if (locking && std::exchange(held, &page) != &page) lock.emplace(page.locked, true);
      Record* const target = page.planes[writes ? ShadowPage::writes : ShadowPage::first_reads];
      if (page.shift() != shift || target == nullptr || page.spilled != nullptr) break;

      const std::uint32_t cell = offset % ShadowPage::bytes >> shift;
      const Record mine = access.by(first_thread + lane, offset);
      const auto is_exclusive = [&](ShadowPage::Plane plane) {
        const Record other = page.get(plane, cell);
        return (other.bits == 0) | (other.stamp() - begin < length) |
               (((other.bits ^ mine.bits) & owner) == 0);
      };
      if (!(is_exclusive(ShadowPage::writes) & is_exclusive(ShadowPage::first_reads) &
            is_exclusive(ShadowPage::second_reads)))
        break;
      if (const Record read = target[cell];
          !writes && read.kind() != mine.kind() && read.bits != 0 && !(in_block && is_past(read)))
        break;
      if constexpr (verifies_fast_paths) {
        mine_ = mine;
        verify_exclusive(page, cell, 1);
      }
      target[cell] = mine;
      if (values != nullptr) copy_run(data + (offset - skew), values + lane * bytes, bytes);
    }
    return lanes;
  }

  /// The lanes that have the same address as the two lanes before them. A cell keeps only two
  /// reads, so these need no visit.
  [[nodiscard]] LaneMask repeats() const {
    const LaneMask same = group_.pattern->repeating;
    return same & same << 1 & ~(group_.pattern->following >> 1);
  }

  /// Whether reads that find no room in their cell must be kept: see shadow/spilled_reads.hpp.
  [[nodiscard]] bool keeps_all_reads() const { return warp_.program.orders_some_threads; }

  [[nodiscard]] std::byte* stored(std::uint32_t offset) const {
    return region_.data + (offset - shadow_.skew());
  }
  [[nodiscard]] const std::byte* to_store(std::uint32_t offset) const {
    return values_ + static_cast<std::uint32_t>(value_shift_ + offset);
  }

  /// Whether the record is empty, or a barrier of this block orders it before this access.
  [[nodiscard]] bool is_past(Record other) const {
    return other.bits == 0 || other.stamp() - past_begin_ < past_length_;
  }
  [[nodiscard]] bool same_block(Record a, Record b) const {
    return happens_before_.block_of(a.stamp()) == happens_before_.block_of(b.stamp());
  }
  /// Whether the record needs the full happens-before test of compare().
  [[nodiscard]] bool may_conflict(Record other) const {
    return !is_past(other) && (conflicts_ & bit_of(other.kind())) != 0 &&
           !(other.same_threads(mine_) && same_block(other, mine_));
  }

  /// Whether each record is ordered by a barrier, or equals this access in the `relevant` bits.
  [[nodiscard]] bool are_exclusive(const Record* records, std::size_t count,
                                   std::uint64_t relevant) const {
    const std::uint64_t mine = mine_.bits, begin = past_begin_, length = past_length_;
    std::uint64_t differences = 0;
    for (std::size_t cell = 0; cell < count; ++cell) {
      const Record other = records[cell];
      differences |=
          -static_cast<std::uint64_t>((other.bits != 0) & (other.stamp() - begin >= length)) &
          (other.bits ^ mine);
    }
    return (differences & relevant) == 0;
  }

  [[nodiscard]] bool are_of_my_kind(const Record* records, std::size_t count) const {
    return std::all_of(records, records + count, [&](Record other) {
      return other.bits == 0 || other.kind() == mine_.kind();
    });
  }

  /// The fast path, as vector code: if no other thread has accessed these cells since a barrier,
  /// nothing can race, and the access is simply recorded.
  bool try_record_exclusive(ShadowPage& page, std::uint32_t first, std::uint32_t count) {
    if (count < 4 || speculative_ != nullptr) return false;
    const ShadowPage::Plane target =
        is_write(access_.kind()) ? ShadowPage::writes : ShadowPage::first_reads;
    const std::uint64_t owner = owner_bits(happens_before_);
    for (const auto plane :
         {ShadowPage::writes, ShadowPage::first_reads, ShadowPage::second_reads}) {
      const bool replaces_read = plane == target && plane != ShadowPage::writes;
      if (page.planes[plane] != nullptr &&
          !are_exclusive(page.planes[plane] + first, count,
                         owner | (replaces_read ? Record::kind_bits : 0)))
        return false;
    }
    if (!in_block_ && target != ShadowPage::writes && page.planes[target] != nullptr &&
        !are_of_my_kind(page.planes[target] + first, count))
      return false;
    if constexpr (verifies_fast_paths) verify_exclusive(page, first, count);
    std::fill_n(shadow_.plane(page, target, pool_) + first, count, Record(mine_));
    return true;
  }

  /// The slow twin of try_record_exclusive(): visit() would compare nothing, and record the same.
  void verify_exclusive(const ShadowPage& page, std::uint32_t first, std::uint32_t count) const {
    for (std::uint32_t cell = first; cell < first + count; ++cell) {
      for (const auto plane :
           {ShadowPage::writes, ShadowPage::first_reads, ShadowPage::second_reads})
        verify(!may_conflict(page.get(plane, cell)), "no other thread has accessed these cells");
      verify(is_write(access_.kind()) ||
                 supersedes(page.get(ShadowPage::first_reads, cell), cell << page.shift()),
             "the read that it replaces is no longer needed");
    }
  }

  void visit(ShadowPage& page, std::uint32_t begin, std::uint32_t end) {
    const unsigned needed = std::countr_zero(begin | end);
    if (needed < page.shift()) {
      if (is_global() && page.refinement == 0) pool_.note_refined(shadow_, page);
      shadow_.refine(page, needed, pool_);
    }
    const unsigned shift = page.shift();
    if (page.summaries != nullptr || page.spilled != nullptr) [[unlikely]] {
      if (page.spilled != nullptr) compare_spilled(*page.spilled, begin, end);
      if (page.summaries != nullptr) return visit_summarized(page, begin, end);
    }
    if (try_record_exclusive(page, begin % ShadowPage::bytes >> shift, (end - begin) >> shift))
      return;
    for (std::uint32_t offset = begin; offset < end; offset += 1U << shift) {
      const std::uint32_t cell = offset % ShadowPage::bytes >> shift;
      const Record write = page.get(ShadowPage::writes, cell),
                   first_read = page.get(ShadowPage::first_reads, cell),
                   second_read = page.get(ShadowPage::second_reads, cell);
      if (is_saturated(write, first_read, second_read))
        shadow_.saturated->mark(offset - shadow_.skew(), 1U << shift);
      check_cell(page, write, first_read, second_read, offset, 1U << shift,
                 [&](ShadowPage::Plane plane, Record record) {
                   shadow_.plane(page, plane, pool_)[cell] = record;
                 });
    }
  }

  /// Compares the access with a cell's three records, and calls `keep(plane, record)` to record it.
  template <class Keep>
  [[gnu::always_inline]] void check_cell(ShadowPage& page, Record write, Record first_read,
                                         Record second_read, std::uint32_t offset,
                                         std::uint32_t bytes, Keep keep) {
    same_value_ = false;
    if (may_conflict(write)) compare(write, offset, offset + bytes);
    if (may_conflict(first_read)) compare(first_read, offset, offset + bytes);
    if (may_conflict(second_read)) compare(second_read, offset, offset + bytes);
    if (is_write(access_.kind())) {
      keep(ShadowPage::writes, as_written());
    } else if (speculative_ != nullptr) {
      return;
    } else if (supersedes(first_read, offset)) {
      keep(ShadowPage::first_reads, mine_);
    } else if (supersedes(second_read, offset)) {
      keep(ShadowPage::second_reads, mine_);
    } else {
      const bool differs_more =
          distance(mine_, first_read, offset) > distance(second_read, first_read, offset);
      if (differs_more) keep(ShadowPage::second_reads, mine_);
      if (keeps_all_reads()) spill(page, differs_more ? second_read : mine_, offset, bytes, 0);
    }
  }

  [[nodiscard]] Record as_written() const {
    return same_value_ && access_.kind() == AccessKind::write
               ? mine_.as(AccessKind::same_value_write)
               : mine_;
  }

  [[gnu::noinline]] void spill(ShadowPage& page, Record read, std::uint32_t begin,
                               std::uint32_t bytes, unsigned repeats) {
    // The loads of a loop that waits for a flag would soon take up all the room.
    if (read.kind() == AccessKind::strong_read) return;
    warp_.core.checks.spills.add(
        page, {read, begin, static_cast<std::uint8_t>(bytes), static_cast<std::uint8_t>(repeats)},
        happens_before_.block_bits());
  }

  [[gnu::noinline]] void compare_spilled(SpilledReads& spilled, std::uint32_t begin,
                                         std::uint32_t end) {
    constexpr std::uint32_t line_bytes = 1 << ShadowPage::coarsest;
    same_value_ = false;
    // A write of the value that is there already changes nothing for the readers.
    if (values_ != nullptr && std::memcmp(stored(begin), to_store(begin), end - begin) == 0) return;
    for (std::uint32_t start = begin & -line_bytes; start < end; start += line_bytes) {
      SpilledReads::Line& line = spilled.line_at(start);
      if ((line.kinds & conflicts_) == 0 ||
          !warp_.core.checks.spills.may_compare(line, warp_.core.instructions))
        continue;
      std::erase_if(line.reads, [&](const SpilledRead& read) {
        const std::uint32_t from = std::max(begin, read.begin),
                            to = std::min(end, read.begin + read.bytes);
        for (unsigned later = 0; from < to && later <= read.repeats; ++later) {
          const Record other = read.record.by_later_threads(later);
          if (may_conflict(other)) compare(other, from, to);
        }
        // Whatever would race with the read also races with a plain write that follows it.
        return (in_block_ && is_past(read.record)) ||
               ((access_.kind() == AccessKind::write ||
                 access_.kind() == AccessKind::async_write) &&
                from + read.bytes == to);
      });
      if (line.reads.empty()) line.kinds = 0;
    }
  }

  /// A summary shows the races with other blocks, and the core's recent cells those within this
  /// one.
  [[gnu::noinline]] void visit_summarized(ShadowPage& page, std::uint32_t begin,
                                          std::uint32_t end) {
    CheckState& checks = warp_.core.checks;
    const std::uint64_t block = happens_before_.block_of(mine_.stamp());
    const std::uint32_t bytes = 1U << page.shift();
    for (std::uint32_t offset = begin; offset < end; offset += bytes) {
      Summary& summary = page.summaries[offset % ShadowPage::bytes >> page.shift()];
      const bool may_be_mine = summary.access != 0 && summary.block_tag == Summary::tag_of(block);
      const auto [entry, added] = checks.recent_cells.try_emplace(
          reinterpret_cast<std::uintptr_t>(stored(offset)) << 3 | page.shift());
      RecentCell& recent = entry->second;
      if (added) recent.is_complete = !may_be_mine;
      const auto [write, first_read, second_read] = recent.planes;
      const bool knows_mine =
          recent.is_complete && std::ranges::any_of(recent.planes, [&](Record other) {
            return other.bits != 0 && same_block(other, mine_);
          });
      check_cell(page, write, first_read, second_read, offset, bytes,
                 [&](ShadowPage::Plane plane, Record record) { recent.planes[plane] = record; });

      bool complete = true;
      if (const Record other = shadow_.palette.access_of(summary);
          summary.access != 0 && (conflicts_ & bit_of(other.kind())) != 0) {
        complete = may_be_mine ? knows_mine : compare_with_other_block(other, offset, bytes);
      }
      if (speculative_ == nullptr)
        complete = shadow_.palette.add(summary, as_written(), block) && complete;
      if (!complete) checks.mistakes.note_cut_short(RaceCheckLimit::records);
    }
  }

  /// False if the verdict depends on the thread and the tick, which a summary lacks.
  bool compare_with_other_block(Record other, std::uint32_t offset, std::uint32_t bytes) {
    if (other.kind() == AccessKind::same_value_write && is_read(mine_.kind())) return true;
    if (writes_same_value(other, offset, bytes)) return same_value_ = true;
    const Program& program = warp_.program;
    if ((program.communicates || warp_.block.has_peers()) &&
        (program.orders_some_threads || is_signal(other.kind())))
      return false;
    report(other, {.block = Race::some_block}, offset);
    return true;
  }

  [[nodiscard]] bool is_saturated(Record write, Record first_read, Record second_read) const {
    return first_read.kind() == AccessKind::atomic && second_read.kind() == AccessKind::atomic &&
           write.bits == 0 && !same_block(first_read, second_read) && shadow_.saturated;
  }

  /// Whether this access can replace an earlier read, because any later access that races with that
  /// read also races with this one.
  [[nodiscard]] bool supersedes(Record earlier, std::uint32_t offset) const {
    if (earlier.bits == 0) return true;
    // A barrier hides a read from its own block, but other blocks can still race with it.
    if (is_past(earlier)) return in_block_ || earlier.kind() == mine_.kind();
    if (!same_block(earlier, mine_) || earlier.kind() != mine_.kind()) return false;
    return earlier.same_threads(mine_) ||
           (earlier.thread(offset) / warp_size == warp_.index &&
            earlier.stamp() < happens_before_.warp_stamp(warp_.index));
  }

  /// How little two reads have in common. A cell keeps the two that differ most, since a later
  /// write is then least likely to be ordered after both.
  [[nodiscard]] unsigned distance(Record a, Record b, std::uint32_t offset) const {
    const unsigned kinds = a.kind() != b.kind() ? 3 : 0;
    if (!same_block(a, b)) return kinds + 2;
    return kinds + (a.thread(offset) / warp_size != b.thread(offset) / warp_size ? 1 : 0);
  }

  [[nodiscard]] bool writes_same_value(Record other, std::uint32_t offset,
                                       std::uint32_t bytes) const {
    return values_ != nullptr && is_write(mine_.kind()) && is_write(other.kind()) &&
           std::memcmp(stored(offset), to_store(offset), bytes) == 0;
  }

  [[nodiscard]] AccessPair pair_with(Record other, const Epoch& epoch, std::uint32_t offset) const {
    return {warp_, region_, offset, mine_, other, epoch};
  }

  /// Reports a race for each element of a range where `other` does not happen before this access.
  [[gnu::noinline]] void compare(Record other, std::uint32_t begin, std::uint32_t end) {
    const AccessKind kind = mine_.kind();
    const Scope apart = happens_before_.distance_to(happens_before_.block_of(other.stamp()));
    const bool in_one_block = apart == Scope::block;
    if (apart != Scope::gpu && !can_race(kind, other.kind(), apart)) return;
    const bool reads_peers_data =
        apart == Scope::cluster && other.kind() == AccessKind::write && is_read(kind);
    if (same_value_ && is_read(other.kind())) return;
    // Any of the threads that wrote the same value may read it back.
    if (other.kind() == AccessKind::same_value_write && is_read(kind) &&
        (!in_one_block || other.thread(begin) / warp_size == warp_.index))
      return;
    if (CheckState& checks = warp_.core.checks;
        checks.spills.is_incomplete() && !is_write(other.kind()))
      checks.mistakes.note_cut_short(RaceCheckLimit::readers);

    const std::uint32_t step = 1U << std::min({static_cast<unsigned>(std::countr_zero(begin | end)),
                                               other.size_log(), mine_.size_log()});
    for (std::uint32_t offset = begin; offset < end; offset += step) {
      const Epoch epoch = happens_before_.epoch(other.stamp(), other.thread(offset));
      if (happens_before_.precedes(epoch, mine_.thread(offset))) {
        if (reads_peers_data && happens_before_.came_at_block_scope(epoch))
          report(other, epoch, offset);
      } else if (writes_same_value(other, offset, step)) {
        same_value_ = true;
      } else if (!is_ordered_by_signal(pair_with(other, epoch, offset))) {
        report(other, epoch, offset);
      }
    }
  }

  void report(Record other, const Epoch& epoch, std::uint32_t offset) {
    const AccessPair pair = pair_with(other, epoch, offset);
    if (is_meant_by_library(pair)) return;
    const unsigned thread = mine_.thread(offset);
    const Mistake mistake{{warp_.block.index, thread, mine_.site()}, race_of(pair)};
    if (speculative_ != nullptr) {
      speculative_->emplace_back(thread % warp_size, mistake);
    } else {
      warp_.core.checks.mistakes.add(mistake);
    }
  }

  Warp& warp_;
  const HappensBefore& happens_before_;
  const AccessGroup group_;
  const Region& region_;
  ShadowMemory& shadow_;
  RecordPool& pool_;
  const Record access_;
  const std::byte* const values_;
  SpeculativeRaces* const speculative_;
  const unsigned conflicts_;
  const bool in_block_;  ///< Only the threads of this block can reach the region.
  /// The range of stamps that the block's last barrier has ordered.
  const std::uint64_t past_begin_, past_length_;

  Record mine_;
  std::uint32_t value_shift_ = 0;
  bool same_value_ = false;
};

constexpr std::uint32_t cell_bytes = 1 << ShadowPage::coarsest;

/// The fast path for a coalesced access to whole cells that no other thread has accessed, which is
/// how most results are written and most arrays are updated in place. False for any other access.
[[gnu::always_inline]] inline bool try_record_own_cells(Warp& warp, AccessGroup group,
                                                        std::uint32_t cell_count, Record access,
                                                        const std::byte* values) {
  const Region& region = group.region();
  const ShadowMemory& shadow = *region.shadow;
  const std::uint32_t offset = group.offset(0), begin = offset + shadow.skew();
  const std::uint32_t bytes = cell_count * cell_bytes, in_page = begin % ShadowPage::bytes;
  if (begin % cell_bytes != 0 || (cell_count > 1 && in_page + bytes > ShadowPage::bytes))
    return false;
  ShadowPage& page = shadow.page(begin);
  const SpinLock lock(page.locked, warp.core.grid.parallel && region.place.space != Space::shared);
  if (page.refinement != 0 || page.planes[ShadowPage::second_reads] != nullptr ||
      page.spilled != nullptr)
    return false;
  if constexpr (verifies_fast_paths)
    verify(page.summaries == nullptr, "the cells hold all records");

  const Record mine = access.by(warp.thread(0), begin);
  const bool writes = is_write(access.kind());
  const std::uint64_t owner = owner_bits(warp.block.happens_before);
  const auto differs = [&](Record other, std::uint64_t relevant) {
    return other.bits != 0 && ((other.bits ^ mine.bits) & relevant) != 0;
  };
  const std::uint32_t first = in_page / cell_bytes;
  for (std::uint32_t index = 0; index < cell_count; ++index) {
    const std::uint32_t cell = first + index;
    // A read takes the place of the earlier one, so they must be of one kind.
    if (differs(page.get(ShadowPage::writes, cell), owner) ||
        differs(page.get(ShadowPage::first_reads, cell),
                writes ? owner : owner | Record::kind_bits))
      return false;
  }
  Record* const cells = shadow.plane(page, writes ? ShadowPage::writes : ShadowPage::first_reads,
                                     warp.core.checks.records);
  std::fill_n(cells + first, cell_count, mine);
  if (values != nullptr) copy_run(region.data + offset, values, bytes);
  return true;
}

[[gnu::noinline]] void check_each_cell(Warp& warp, AccessGroup group, Record access,
                                       const std::byte* values, SpeculativeRaces* speculative) {
  const std::uint32_t cell_count = warp_size * group.bytes() / cell_bytes;
  if (speculative == nullptr && group.is_one_run() && cell_count > 1 &&
      try_record_own_cells(warp, group, cell_count, access, values))
    return;
  ShadowCheck(warp, group, access, values, speculative).run();
}

}  // namespace

void check_in_shadow(Warp& warp, AccessGroup group, Record access, const std::byte* values,
                     SpeculativeRaces* speculative) {
  if (speculative == nullptr && group.is_one_run() && warp_size * group.bytes() == cell_bytes &&
      try_record_own_cells(warp, group, 1, access, values))
    return;
  check_each_cell(warp, group, access, values, speculative);
}

}  // namespace course::sim
