#include "sim/checks/races.hpp"

#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

bool is_race_checked(const Warp& warp, AccessGroup group) {
  return group.region().shadow != nullptr && !warp.block.happens_before.exhausted();
}

[[gnu::always_inline]] inline Record record_of(Warp& warp, const Instruction& instruction,
                                               AccessGroup group, AccessKind kind) {
  return Record::make(warp.block.happens_before.stamp(), std::countr_zero(group.bytes()), kind,
                      warp.site(instruction, first_lane(group.lanes())));
}

/// The access log of the group's shared variable, or null for global memory.
[[gnu::always_inline]] inline AccessLog* access_log_of(const Warp& warp, AccessGroup group) {
  AccessLog* access_log = group.region().access_log;
  if (access_log != nullptr) access_log->advance_to(warp.block.happens_before.barrier_stamp());
  return access_log;
}

/// Replays the logged accesses into shadow memory.
[[gnu::noinline]] void flush_to_shadow(AccessLog& access_log, Block& block) {
  access_log.drain([&](AccessGroup group, Record record, unsigned warp) {
    check_in_shadow(block.warp(warp), group, record);
  });
}

/// Tries to log the access. If that fails, it brings shadow memory up to date and returns false.
[[gnu::always_inline]] inline bool try_defer(Warp& warp, AccessGroup group, Record record) {
  AccessLog* access_log = access_log_of(warp, group);
  if (access_log == nullptr) return false;
  if (access_log->try_add(group, record, warp.index)) return true;
  flush_to_shadow(*access_log, warp.block);
  return false;
}

bool is_saturated(AccessGroup group) {
  const std::optional<WrittenBytes>& saturated = group.region().shadow->saturated;
  if (!saturated || saturated->untouched()) return false;
  bool all = true;
  group.for_each_run([&](unsigned, std::uint32_t offset, std::uint32_t bytes) {
    all = all && saturated->all(offset, bytes);
  });
  return all;
}

void store_runs(AccessGroup group, const std::byte* values) {
  if (group.is_one_run())
    return copy_run(group.region().data + group.offset(0), values, warp_size * group.bytes());
  group.for_each_run([&](unsigned lane, std::uint32_t offset, std::uint32_t bytes) {
    copy_run(group.region().data + offset, values + lane * group.bytes(), bytes);
  });
}

/// The key in ClockGraph::released_at. A shared address is made distinct for each block.
std::uint64_t location_of(const Warp& warp, AccessGroup group, unsigned lane) {
  const Address address = group.region().address + group.offset(lane);
  return group.region().place.space == Space::shared
             ? shared_window ^ warp.block.index << 32 ^ address
             : address;
}

}  // namespace

[[gnu::flatten]] void check_access(Warp& warp, const Instruction& instruction, AccessGroup group,
                                   AccessKind kind) {
  if (!is_race_checked(warp, group) || (group.region().read_only && is_read(kind))) return;
  if (kind == AccessKind::atomic && is_saturated(group)) return;
  const Record record = record_of(warp, instruction, group, kind);
  if (!try_defer(warp, group, record)) check_in_shadow(warp, group, record);
}

[[gnu::flatten]] void store_checked(Warp& warp, const Instruction& instruction, AccessGroup group,
                                    AccessKind kind, const std::byte* values) {
  if (is_race_checked(warp, group)) {
    const Record record = record_of(warp, instruction, group, kind);
    if (!try_defer(warp, group, record)) return check_in_shadow(warp, group, record, values);
  }
  store_runs(group, values);
}

SpeculativeRaces check_speculative(Warp& warp, const Instruction& instruction, AccessGroup group) {
  SpeculativeRaces races;
  if (!is_race_checked(warp, group)) return races;
  if (AccessLog* access_log = access_log_of(warp, group)) {
    if (access_log->is_race_free(group, AccessKind::read, warp.index)) return races;
    flush_to_shadow(*access_log, warp.block);
  }
  check_in_shadow(warp, group, record_of(warp, instruction, group, AccessKind::read), nullptr,
                  &races);
  return races;
}

void acquire(Warp& warp, AccessGroup group, unsigned lane) {
  const auto& released = warp.core.checks.clocks.released_at;
  if (released.empty()) return;
  if (const auto found = released.find(location_of(warp, group, lane)); found != released.end()) {
    warp.block.happens_before.acquire(warp.thread(lane), found->second);
  }
}

void release(Warp& warp, AccessGroup group, unsigned lane) {
  const VectorClock*& clock = warp.core.checks.clocks.released_at[location_of(warp, group, lane)];
  clock = warp.block.happens_before.release(warp.thread(lane), clock);
}

}  // namespace course::sim
