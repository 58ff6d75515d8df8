#include "sim/checks/races.hpp"

#include "sim/engine/block.hpp"

namespace course::sim {
namespace {

bool is_watched(const Warp& warp, Group group) {
  return group.region().shadow != nullptr && !warp.block.ordering.exhausted();
}

[[gnu::always_inline]] inline Record record_of(Warp& warp, const Instruction& instruction,
                                               Group group, AccessKind kind) {
  return Record::make(warp.block.ordering.stamp(), std::countr_zero(group.bytes()), kind,
                      warp.site(instruction, first_lane(group.lanes())));
}

/// The backlog of the group's shared variable, or null.
[[gnu::always_inline]] inline Backlog* backlog_of(const Warp& warp, Group group) {
  Backlog* backlog = group.region().backlog;
  if (backlog != nullptr) backlog->catch_up(warp.block.ordering.barrier_stamp());
  return backlog;
}

/// Brings the shadow up to date.
[[gnu::noinline]] void enter(Backlog& backlog, Block& block) {
  backlog.drain([&](Group group, Record record, unsigned warp) {
    check_in_shadow(block.warp(warp), group, record);
  });
}

/// True if the backlog takes the access. If not, the shadow is ready for it.
[[gnu::always_inline]] inline bool put_off(Warp& warp, Group group, Record record) {
  Backlog* backlog = backlog_of(warp, group);
  if (backlog == nullptr) return false;
  if (backlog->add(group, record, warp.index)) return true;
  enter(*backlog, warp.block);
  return false;
}

bool is_crowded(Group group) {
  const std::optional<WrittenBytes>& crowded = group.region().shadow->crowded;
  if (!crowded || crowded->untouched()) return false;
  bool all = true;
  group.for_each_run([&](unsigned, std::uint32_t offset, std::uint32_t bytes) {
    all = all && crowded->all(offset, bytes);
  });
  return all;
}

void store_runs(Group group, const std::byte* values) {
  if (group.is_one_run())
    return copy_run(group.region().data + group.offset(0), values, warp_size * group.bytes());
  group.for_each_run([&](unsigned lane, std::uint32_t offset, std::uint32_t bytes) {
    copy_run(group.region().data + offset, values + lane * group.bytes(), bytes);
  });
}

std::uint64_t location_of(const Warp& warp, Group group, unsigned lane) {
  const Address address = group.region().address + group.offset(lane);
  return group.region().place.space == Space::shared
             ? shared_window ^ warp.block.index << 32 ^ address
             : address;
}

}  // namespace

[[gnu::flatten]] void check_access(Warp& warp, const Instruction& instruction, Group group,
                                   AccessKind kind) {
  if (!is_watched(warp, group) || (group.region().read_only && is_read(kind))) return;
  if (kind == AccessKind::atomic && is_crowded(group)) return;
  const Record record = record_of(warp, instruction, group, kind);
  if (!put_off(warp, group, record)) check_in_shadow(warp, group, record);
}

[[gnu::flatten]] void store_checked(Warp& warp, const Instruction& instruction, Group group,
                                    AccessKind kind, const std::byte* values) {
  if (is_watched(warp, group)) {
    const Record record = record_of(warp, instruction, group, kind);
    if (!put_off(warp, group, record)) return check_in_shadow(warp, group, record, values);
  }
  store_runs(group, values);
}

SpeculativeRaces check_speculative(Warp& warp, const Instruction& instruction, Group group) {
  SpeculativeRaces races;
  if (!is_watched(warp, group)) return races;
  if (Backlog* backlog = backlog_of(warp, group)) {
    if (backlog->is_clear(group, AccessKind::read, warp.index)) return races;
    enter(*backlog, warp.block);
  }
  check_in_shadow(warp, group, record_of(warp, instruction, group, AccessKind::read), nullptr,
                  &races);
  return races;
}

void acquire(Warp& warp, Group group, unsigned lane) {
  const auto& signals = warp.worker.signals.at;
  if (signals.empty()) return;
  if (const auto found = signals.find(location_of(warp, group, lane)); found != signals.end()) {
    warp.block.ordering.acquire(warp.thread(lane), found->second);
  }
}

void release(Warp& warp, Group group, unsigned lane) {
  const Knowledge*& known = warp.worker.signals.at[location_of(warp, group, lane)];
  known = warp.block.ordering.release(warp.thread(lane), known);
}

}  // namespace course::sim
