#include "sim/checks/race_check.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "sim/engine/block.hpp"
#include "sim/engine/spin_lock.hpp"

namespace course::sim {
namespace {

/// Takes one warp's access through the shadow of one region.
class RaceCheck {
 public:
  RaceCheck(Warp& warp, Group group, Record access, const std::byte* to_be_stored,
            SpeculativeRaces* found)
      : warp_(warp),
        ordering_(warp.block.ordering),
        group_(group),
        region_(group.region()),
        shadow_(*region_.shadow),
        pool_(warp.worker.records),
        access_(access),
        values_(to_be_stored),
        speculative_(found),
        rivals_(rivals_of(access.kind())),
        in_block_(region_.place.space == Space::shared),
        // Each block that reuses a shared variable's shadow comes later than those before it.
        past_begin_(in_block_ ? 0 : ordering_.first_stamp()),
        past_length_(ordering_.barrier_stamp() - past_begin_) {}

  void run() {
    const bool locking = !in_block_ && warp_.worker.grid.parallel;
    LaneMask starts = group_.run_starts();
    if (!group_.is_one_run() && values_ == nullptr && speculative_ == nullptr) starts &= ~repeats();
    // Lanes mostly stay in one chunk, whose lock is then taken once.
    const Chunk* held = nullptr;
    std::optional<SpinLock> lock;
    for_each_lane(starts, [&](unsigned lane) {
      std::uint32_t begin = group_.offset(lane) + shadow_.skew();
      const std::uint32_t end = begin + group_.run_bytes(lane);
      mine_ = access_.by(warp_.index * warp_size + lane, begin);
      value_shift_ = lane * group_.bytes() - begin;
      while (begin < end) {
        const std::uint32_t stop = std::min(end, (begin / Chunk::bytes + 1) * Chunk::bytes);
        Chunk& chunk = shadow_.chunk(begin);
        if (locking && std::exchange(held, &chunk) != &chunk) lock.emplace(chunk.locked, true);
        visit(chunk, begin, stop);
        if (values_ != nullptr) copy_run(stored(begin), to_store(begin), stop - begin);
        begin = stop;
      }
    });
  }

 private:
  /// Lanes that only repeat the access of the two before them, which are witnesses enough.
  [[nodiscard]] LaneMask repeats() const {
    const LaneMask same = group_.pattern->repeating;
    return same & same << 1 & ~(group_.pattern->following >> 1);
  }

  [[nodiscard]] std::byte* stored(std::uint32_t offset) const {
    return region_.data + (offset - shadow_.skew());
  }
  [[nodiscard]] const std::byte* to_store(std::uint32_t offset) const {
    return values_ + static_cast<std::uint32_t>(value_shift_ + offset);
  }

  [[nodiscard]] bool is_past(Record other) const {
    return other.bits == 0 || other.stamp() - past_begin_ < past_length_;
  }
  [[nodiscard]] bool same_block(Record a, Record b) const {
    return ordering_.block_of(a.stamp()) == ordering_.block_of(b.stamp());
  }
  [[nodiscard]] bool is_rival(Record other) const {
    return !is_past(other) && (rivals_ & bit_of(other.kind())) != 0 &&
           !(other.same_threads(mine_) && same_block(other, mine_));
  }

  /// Whether each record is in the past, or differs from this access in none of `relevant`.
  [[nodiscard]] bool are_settled(const Record* records, std::size_t count,
                                 std::uint64_t relevant) const {
    const std::uint64_t mine = mine_.bits, begin = past_begin_, length = past_length_;
    std::uint64_t unsettled = 0;
    for (std::size_t cell = 0; cell < count; ++cell) {
      const Record other = records[cell];
      unsettled |=
          -static_cast<std::uint64_t>((other.bits != 0) & (other.stamp() - begin >= length)) &
          (other.bits ^ mine);
    }
    return (unsettled & relevant) == 0;
  }

  /// The usual case, as vector code: no other thread has been in these cells since a barrier.
  bool enter_if_quiet(Chunk& chunk, std::uint32_t first, std::uint32_t count) {
    if (count < 4 || speculative_ != nullptr) return false;
    const Chunk::Plane target = is_write(access_.kind()) ? Chunk::writes : Chunk::near_witnesses;
    const std::uint64_t owner = Record::thread_bits | ordering_.block_bits() << Record::stamp_shift;
    for (const auto plane : {Chunk::writes, Chunk::near_witnesses, Chunk::far_witnesses}) {
      const bool replaces_witness = plane == target && plane != Chunk::writes;
      if (chunk.planes[plane] != nullptr &&
          !are_settled(chunk.planes[plane] + first, count,
                       owner | (replaces_witness ? Record::kind_bits : 0)))
        return false;
    }
    std::fill_n(shadow_.plane(chunk, target, pool_) + first, count, Record(mine_));
    return true;
  }

  void visit(Chunk& chunk, std::uint32_t begin, std::uint32_t end) {
    const unsigned needed = std::countr_zero(begin | end);
    if (needed < chunk.shift()) {
      if (!in_block_ && chunk.refinement == 0) pool_.note_refined(shadow_, chunk);
      shadow_.refine(chunk, needed, pool_);
    }
    const unsigned shift = chunk.shift();
    const bool writes = is_write(access_.kind());
    if (enter_if_quiet(chunk, begin % Chunk::bytes >> shift, (end - begin) >> shift)) return;
    for (std::uint32_t offset = begin; offset < end; offset += 1U << shift) {
      const std::uint32_t cell = offset % Chunk::bytes >> shift;
      const Record write = chunk.get(Chunk::writes, cell),
                   near = chunk.get(Chunk::near_witnesses, cell),
                   far = chunk.get(Chunk::far_witnesses, cell);
      if (is_crowded(write, near, far))
        region_.shadow->crowded->mark(offset - shadow_.skew(), 1U << shift);
      agreed_ = false;
      if (is_rival(write)) compare(write, offset, shift);
      if (is_rival(near)) compare(near, offset, shift);
      if (is_rival(far)) compare(far, offset, shift);
      if (writes) {
        const bool plain = access_.kind() == AccessKind::write;
        shadow_.plane(chunk, Chunk::writes, pool_)[cell] =
            agreed_ && plain ? mine_.as(AccessKind::agreed_write) : mine_;
      } else if (speculative_ != nullptr) {
        continue;
      } else if (supersedes(near, offset)) {
        shadow_.plane(chunk, Chunk::near_witnesses, pool_)[cell] = mine_;
      } else if (supersedes(far, offset) ||
                 distance(mine_, near, offset) > distance(far, near, offset)) {
        shadow_.plane(chunk, Chunk::far_witnesses, pool_)[cell] = mine_;
      }
    }
  }

  [[nodiscard]] bool is_crowded(Record write, Record near, Record far) const {
    return near.kind() == AccessKind::atomic && far.kind() == AccessKind::atomic &&
           write.bits == 0 && !same_block(near, far) && shadow_.crowded;
  }

  /// Whether whatever would race with a witness will also race with this access.
  [[nodiscard]] bool supersedes(Record witness, std::uint32_t offset) const {
    if (is_past(witness)) return true;
    if (!same_block(witness, mine_) || witness.kind() != mine_.kind()) return false;
    return witness.same_threads(mine_) || (witness.thread(offset) / warp_size == warp_.index &&
                                           witness.stamp() < ordering_.warp_stamp(warp_.index));
  }

  /// The less two witnesses have in common, the likelier that one of them exposes a race.
  [[nodiscard]] unsigned distance(Record a, Record b, std::uint32_t offset) const {
    const unsigned kinds = a.kind() != b.kind() ? 3 : 0;
    if (!same_block(a, b)) return kinds + 2;
    return kinds + (a.thread(offset) / warp_size != b.thread(offset) / warp_size ? 1 : 0);
  }

  [[gnu::noinline]] void compare(Record other, std::uint32_t begin, unsigned shift) {
    const AccessKind kind = mine_.kind();
    const bool in_one_block = same_block(other, mine_);
    if (in_one_block && is_strong(kind) && is_strong(other.kind()) &&
        !(is_write(kind) && is_write(other.kind())))
      return;
    if (agreed_ && is_read(other.kind())) return;
    // Each of the threads that agreed may read the value back.
    if (other.kind() == AccessKind::agreed_write && is_read(kind) &&
        (!in_one_block || other.thread(begin) / warp_size == warp_.index))
      return;

    const std::uint32_t step = 1U << std::min({shift, other.size_log(), mine_.size_log()});
    for (std::uint32_t offset = begin; offset < begin + (1U << shift); offset += step) {
      Moment moment = ordering_.moment(other.stamp(), other.thread(offset));
      moment.is_signal = other.kind() >= AccessKind::strong_write;
      if (ordering_.precedes(moment, mine_.thread(offset))) continue;
      if (is_write(kind) && is_write(other.kind()) &&
          std::memcmp(stored(offset), to_store(offset), step) == 0) {
        agreed_ = true;
      } else {
        report(other, moment, offset);
      }
    }
  }

  void report(Record other, const Moment& moment, std::uint32_t offset) {
    const std::vector<Site>& sites = warp_.program.sites;
    // Within one call, a library knows what it is doing.
    const bool one_call =
        other.site() == mine_.site() || (sites[other.site()].system && sites[mine_.site()].system);
    if (one_call && sites[other.site()].library && sites[mine_.site()].library) return;
    const unsigned thread = mine_.thread(offset);
    const Mistake mistake{
        {warp_.block.index, thread, mine_.site()},
        Race{.place = region_.place,
             .offset = (in_block_ ? 0 : region_.first) + offset - shadow_.skew(),
             .bytes = group_.bytes(),
             .kind = mine_.kind(),
             .other_kind = other.kind(),
             .other = {warp_.worker.grid.block_at(moment.block), moment.thread, other.site()}}};
    if (speculative_ != nullptr) {
      speculative_->emplace_back(thread % warp_size, mistake);
    } else {
      warp_.worker.mistakes.add(mistake);
    }
  }

  Warp& warp_;
  const Ordering& ordering_;
  const Group group_;
  const Region& region_;
  const Shadow& shadow_;
  RecordPool& pool_;
  const Record access_;
  const std::byte* const values_;
  SpeculativeRaces* const speculative_;
  const unsigned rivals_;
  const bool in_block_;
  const std::uint64_t past_begin_, past_length_;

  Record mine_;
  std::uint32_t value_shift_ = 0;
  bool agreed_ = false;
};

/// A warp's store to 32 adjacent words that nothing has touched, which is how most results are
/// written.
bool store_on_fresh_ground(Warp& warp, Group group, Record access, const std::byte* values) {
  const Region& region = group.region();
  const Shadow& shadow = *region.shadow;
  constexpr std::uint32_t bytes = 1 << Chunk::coarsest;
  const std::uint32_t offset = group.offset(0), begin = offset + shadow.skew();
  if (warp_size * group.bytes() != bytes || begin % bytes != 0) return false;
  Chunk& chunk = shadow.chunk(begin);
  const SpinLock lock(chunk.locked, warp.worker.grid.parallel);
  if (chunk.refinement != 0 || chunk.planes[Chunk::near_witnesses] != nullptr) return false;
  Record& cell =
      shadow.plane(chunk, Chunk::writes, warp.worker.records)[begin % Chunk::bytes / bytes];
  if (cell.bits != 0) return false;
  cell = access.by(warp.thread(0), begin);
  copy_run(region.data + offset, values, bytes);
  return true;
}

[[gnu::noinline]] void check_each_cell(Warp& warp, Group group, Record access,
                                       const std::byte* values, SpeculativeRaces* speculative) {
  RaceCheck(warp, group, access, values, speculative).run();
}

}  // namespace

void check_in_shadow(Warp& warp, Group group, Record access, const std::byte* values,
                     SpeculativeRaces* speculative) {
  if (values != nullptr && is_write(access.kind()) && group.is_one_run() &&
      store_on_fresh_ground(warp, group, access, values))
    return;
  check_each_cell(warp, group, access, values, speculative);
}

}  // namespace course::sim
