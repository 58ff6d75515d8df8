#include "sim/children/conflict_check.hpp"

#include <algorithm>
#include <cstring>

#include "sim/ops/memory/load_store.hpp"

namespace course::sim {
namespace {

constexpr std::size_t most_accesses = std::size_t{1} << 23, most_conflicts = 32;

/// The options of a load, a store or an atomic. A library call's accesses have none.
MemoryOptions options_of(const Instruction& instruction) {
  return instruction.taint_rule == TaintRule::custom ? memory_options(instruction)
                                                     : MemoryOptions{};
}

AccessKind kind_of(const Program& program, MemoryOptions options, const Request& request) {
  using enum AccessKind;
  const bool is_wide = spans_grid(options.scope);
  if (request.operation == Operation::load) {
    if (!request.is_signal) return plain_read_kind(options);
    return is_wide ? strong_read : block_read;
  }
  if (request.operation == Operation::store && options.strength != Strength::atomic)
    return request.is_signal ? strong_write : write;
  if (!is_wide) return block_atomic;
  // In a kernel that has a compare-and-swap, any atomic is given the benefit of the doubt.
  return program.uses_whole_words ? compare_and_swap : atomic;
}

/// Whether two conflicts have one cause: the same lines, or the same kernels and buffer.
bool is_same_mistake(const Conflict& a, const Conflict& b) {
  if (a.link != b.link) return false;
  const auto line = [](const Conflict::Side& side) -> const Location& {
    return side.work->line(side.actor.site);
  };
  return a.link != Conflict::Link::nothing ||
         (a.allocation == b.allocation && a.earlier.work->kernel == b.earlier.work->kernel &&
          a.later.work->kernel == b.later.work->kernel) ||
         (line(a.earlier) == line(b.earlier) && line(a.later) == line(b.later));
}

}  // namespace

void ConflictCheck::begin(const Work& work) {
  running_ = &work;
  first_own_ = accesses_.size();
}

void ConflictCheck::forget() {
  shadow_.clear();
  signals_.clear();
  accesses_.resize(1);
  first_own_ = 1;
  recent_accesses_ = {};
  settled_pairs_ = {};
}

ConflictCheck::WarpAccess ConflictCheck::access_of(const Warp& warp, std::uint32_t site,
                                                   AccessKind kind) {
  HappensBefore& happens_before = warp.block.happens_before;
  const Epoch epoch = happens_before.epoch(happens_before.stamp(), 0);
  return {.when = {.block = static_cast<std::uint32_t>(epoch.block),
                   .tick = epoch.tick,
                   .warp = static_cast<std::uint8_t>(warp.index)},
          .site = site,
          .kind = kind};
}

ConflictCheck::Mark ConflictCheck::mark_of(const WarpAccess& access) {
  const auto key = [](const WarpAccess& of) {
    return std::tuple(of.when.block, of.when.tick, of.when.warp, of.site, of.kind,
                      of.may_be_hoisted);
  };
  const std::size_t hash = access.site * 37 + access.when.warp * 5 + (is_read(access.kind) ? 0 : 1);
  std::uint32_t& recent = recent_accesses_[hash % recent_accesses_.size()];
  if (recent < first_own_ || key(accesses_[recent]) != key(access) ||
      accesses_[recent].when.time != signals_.time()) {
    if (accesses_.size() == most_accesses) {
      was_cut_short_ = true;
      forget();
    }
    recent = accesses_.size();
    SignalLog::Access& when = accesses_.emplace_back(access).when;
    when.grid = running_->id;
    when.time = signals_.time();
  }
  return recent * warp_size;
}

void ConflictCheck::on_access(const Warp& warp, const Instruction& instruction,
                              const Request& request, AccessGroup group) {
  settle();
  const Region& region = group.region();
  if (region.place.space != Space::global || region.shadow == nullptr) return;
  if (warp.block.happens_before.exhausted() || warp.core.checks.clocks.abandoned) return;
  const MemoryOptions options = options_of(instruction);
  const unsigned first = first_lane(group.lanes());
  WarpAccess access =
      access_of(warp, warp.site(instruction, first), kind_of(warp.program, options, request));
  access.may_be_hoisted = options.speculative;
  const Mark mark = mark_of(access);
  for_each_lane(group.lanes(), [&](unsigned lane) {
    check({mark + request.maker(lane), access.kind, region.place.allocation, group.bytes()},
          region.address + group.offset(lane), group.bytes());
  });
  if (request.is_signal || request.operation == Operation::atomic)
    note_signals(warp, instruction, request, region.address + group.offset(first));
}

void ConflictCheck::note_signals(const Warp& warp, const Instruction& instruction,
                                 const Request& request, Address address) {
  const HappensBefore& happens_before = warp.block.happens_before;
  const Epoch barrier = happens_before.epoch(happens_before.barrier_stamp(), 0);
  const MemoryOptions options = options_of(instruction);
  if (!spans_grid(options.scope)) return;
  if (request.operation != Operation::load) {
    signals_.note_write(
        running_->id, barrier.block,
        {.address = address,
         .barrier = barrier.tick,
         .warp = static_cast<std::uint8_t>(warp.index),
         .is_fenced = happens_before.writing_matters({.orders = options.releases})});
  }
  if (request.operation == Operation::load || options.result_used)
    signals_.note_read(barrier.block, address);
}

void ConflictCheck::on_free(const Warp& warp, const Instruction& instruction, unsigned lane,
                            Allocation& block) {
  settle();
  const Mark mark = mark_of(access_of(warp, warp.site(instruction, lane), AccessKind::write));
  check({.mark = mark + lane, .kind = AccessKind::write, .allocation = &block, .frees = true},
        block.address, align_up(block.bytes, 4));
}

void ConflictCheck::on_block_end(const Block& block, BlockEnding /*ending*/) {
  settle();
  signals_.end_block(block.index);
}

void ConflictCheck::on_transfer(Allocation& allocation, std::size_t offset, std::size_t bytes,
                                AccessKind kind) {
  check({mark_of({.kind = kind}), kind, &allocation}, allocation.address + offset, bytes);
}

void ConflictCheck::check(const Current& current, Address address, std::size_t bytes) {
  const Mark first_own = first_own_ * warp_size;
  shadow_.for_each_cell(address, bytes, [&](FamilyShadow::Cell& cell, Address at, unsigned size) {
    for (const Mark earlier : {cell.write, cell.first_read, cell.last_read}) {
      if (earlier != 0 && earlier < first_own) compare(earlier, current, at, size);
    }
    if (is_write(current.kind)) {
      cell = {.write = current.mark};
      return;
    }
    // A read that is ordered before this one has nothing more to tell.
    const bool keeps_first =
        cell.first_read >= first_own ||
        (cell.first_read != 0 &&
         kinship_with(accesses_[cell.first_read / warp_size].when.grid).order !=
             Kinship::Order::certain);
    (keeps_first ? cell.last_read : cell.first_read) = current.mark;
  });
}

const Kinship& ConflictCheck::kinship_with(std::uint32_t earlier_work) {
  KnownKinship& known = kinships_[earlier_work % kinships_.size()];
  if (known.earlier != earlier_work || known.later != running_->id)
    known = {earlier_work, running_->id, kinship_of(work_[earlier_work], *running_)};
  return known.kinship;
}

Conflict::Side ConflictCheck::side_of(Mark mark) const {
  const WarpAccess& access = accesses_[mark / warp_size];
  return {&work_[access.when.grid],
          {access.when.block, access.when.warp * warp_size + mark % warp_size, access.site},
          access.kind};
}

// Which signal carried the data is not followed from grid to grid, so any that was read will do.
bool ConflictCheck::is_passed_by_fence(const WarpAccess& earlier, const WarpAccess& later,
                                       const Kinship& kinship) const {
  const bool has_read_signal = !signals_.read_by(later.when.block).empty() ||
                               running_->signalled_depth > kinship.later_branch->depth;
  return has_read_signal && signals_.is_released(earlier.when);
}

Conflict::Link ConflictCheck::link_of(const Conflict& conflict, const WarpAccess& earlier,
                                      const WarpAccess& later) const {
  using enum Conflict::Link;
  const Kinship& kinship = conflict.kinship;
  if (kinship.order == Kinship::Order::by_luck) return luck;
  const Origin& origin = kinship.later_branch->origin;
  if (signals_.is_announced(earlier.when, origin.signals) ||
      signals_.is_announced(earlier.when, running_->origin.signals))
    return unfenced_signal;
  const Actor& reader = conflict.earlier.actor;
  const bool is_launcher = kinship.earlier_branch == nullptr &&
                           reader.block == origin.actor.block &&
                           reader.thread == origin.actor.thread;
  return (earlier.may_be_hoisted && !is_launcher) || later.may_be_hoisted ? hoisted_load : nothing;
}

void ConflictCheck::compare(Mark earlier_mark, const Current& current, Address address,
                            std::uint32_t bytes) {
  const std::pair pair(earlier_mark / warp_size, current.mark / warp_size);
  auto& settled = settled_pairs_[pair.first % settled_pairs_.size()];
  if (settled == pair) return;
  const WarpAccess &earlier = accesses_[pair.first], &later = accesses_[pair.second];
  if (!can_race(earlier.kind, later.kind) ||
      kinship_with(earlier.when.grid).order == Kinship::Order::certain) {
    settled = pair;
    return;
  }
  const Kinship& kinship = kinship_with(earlier.when.grid);
  const Conflict::Side first = side_of(earlier_mark);
  if (kinship.order == Kinship::Order::by_origin &&
      covers(kinship.later_branch->origin.past,
             {earlier.when.block, earlier.when.tick, first.actor.thread}))
    return;
  if (is_passed_by_fence(earlier, later, kinship)) {
    settled = pair;
    return;
  }
  const std::size_t offset = address - current.allocation->address;
  Conflict conflict{.earlier = first,
                    .later = side_of(current.mark),
                    .kinship = kinship,
                    .allocation = current.allocation,
                    .offset = offset - offset % std::max(current.element_bytes, 1U),
                    .bytes = current.element_bytes,
                    .later_frees = current.frees};
  conflict.link = link_of(conflict, earlier, later);
  if (is_write(earlier.kind) && is_write(later.kind) && !current.frees && !is_known(conflict)) {
    Overwrite& overwrite =
        overwrites_.emplace_back(conflict, current.allocation->data + offset, bytes);
    std::memcpy(&overwrite.before, overwrite.data, bytes);
    return;
  }
  add(conflict);
  settled = pair;
}

void ConflictCheck::settle() {
  for (const Overwrite& overwrite : overwrites_) {
    if (std::memcmp(overwrite.data, &overwrite.before, overwrite.bytes) != 0)
      add(overwrite.conflict);
  }
  overwrites_.clear();
}

bool ConflictCheck::is_known(const Conflict& conflict) const {
  return std::ranges::any_of(
      conflicts_, [&](const Conflict& known) { return is_same_mistake(known, conflict); });
}

void ConflictCheck::add(const Conflict& conflict) {
  if (conflicts_.size() < most_conflicts && !is_known(conflict)) conflicts_.push_back(conflict);
}

}  // namespace course::sim
