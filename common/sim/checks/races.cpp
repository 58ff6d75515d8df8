#include "sim/checks/races.hpp"

#include "sim/checks/async_access.hpp"
#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

[[gnu::noinline, gnu::cold]] void note_out_of_ticks(const Warp& warp) {
  warp.core.checks.mistakes.note_cut_short(RaceCheckLimit::ticks);
}

bool is_race_checked(const Warp& warp, AccessGroup group) {
  if (group.region().shadow == nullptr) return false;
  if (!warp.block.happens_before.exhausted()) [[likely]]
    return true;
  note_out_of_ticks(warp);
  return false;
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

/// Calls `visit(lanes, place)` for each run of the lanes that go to the same word.
template <class Visit>
void for_each_word(AccessGroup group, LaneMask lanes, Visit visit) {
  while (lanes != 0) {
    const unsigned lane = first_lane(lanes);
    const unsigned count = 1 + std::countr_one(group.pattern->repeating >> lane >> 1);
    const LaneMask run = lanes & all_lanes >> (warp_size - count) << lane;
    visit(run, signal_place(group.region(), group.offset(lane)));
    lanes &= ~run;
  }
}

}  // namespace

[[gnu::flatten]] void check_access(Warp& warp, const Instruction& instruction, AccessGroup group,
                                   AccessKind kind) {
  if (!is_race_checked(warp, group) || (group.region().read_only && is_read(kind))) return;
  if (kind == AccessKind::atomic && is_saturated(group)) return;
  const Record record = record_of(warp, instruction, group, kind);
  if (group.region().has_async_accesses) check_against_async(warp, group, record);
  if (!try_defer(warp, group, record)) check_in_shadow(warp, group, record);
}

[[gnu::flatten]] void store_checked(Warp& warp, const Instruction& instruction, AccessGroup group,
                                    AccessKind kind, const std::byte* values) {
  if (is_race_checked(warp, group)) {
    const Record record = record_of(warp, instruction, group, kind);
    if (group.region().has_async_accesses) check_against_async(warp, group, record);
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
  const Record record = record_of(warp, instruction, group, AccessKind::read);
  check_in_shadow(warp, group, record, nullptr, &races);
  if (group.region().has_async_accesses) check_against_async(warp, group, record, &races);
  return races;
}

void read_signals(Warp& warp, AccessGroup group, LaneMask lanes, SignalAccess how) {
  HappensBefore& happens_before = warp.block.happens_before;
  if (!happens_before.reading_matters()) return;
  for_each_word(group, lanes, [&](LaneMask run, SignalPlace place) {
    happens_before.read_signal(warp.index, run, place, how);
  });
}

void write_signals(Warp& warp, AccessGroup group, LaneMask lanes, SignalAccess how) {
  HappensBefore& happens_before = warp.block.happens_before;
  if (!happens_before.writing_matters(how)) return;
  for_each_word(group, lanes, [&](LaneMask run, SignalPlace place) {
    happens_before.write_signal(warp.index, run, place, how);
  });
}

void note_observed(Warp& warp, const Instruction& instruction, AccessGroup group, LaneMask lanes,
                   bool waits) {
  HappensBefore& happens_before = warp.block.happens_before;
  if (warp.block.has_peers())
    for_each_word(group, lanes,
                  [&](LaneMask, SignalPlace place) { happens_before.note_poll(place); });
  Lanes<Observation>& observations =
      happens_before.observations(warp.index, warp.site(instruction, first_lane(group.lanes())));
  for_each_lane(lanes, [&](unsigned lane) {
    Observation& read = observations[lane];
    read = {
        .data = group.region().data + group.offset(lane),
        .tick = happens_before.tick(),
        .bytes = static_cast<std::uint8_t>(std::min<std::size_t>(group.bytes(), sizeof read.value)),
        .waits = waits};
    copy_run(reinterpret_cast<std::byte*>(&read.value), read.data, read.bytes);
  });
}

}  // namespace course::sim
