#include "sim/checks/mbarrier_misuse.hpp"

#include <algorithm>
#include <map>

#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

struct StuckWait {
  Actor actor;
  StuckMbarrier facts;
};

const Mbarrier& state_of(Block& block, std::uint32_t address) {
  const Region& region = *block.shared(address);
  return *reinterpret_cast<const Mbarrier*>(region.data + (address - region.address));
}

std::optional<Actor> thread_at_barrier(const Block& block) {
  for (const Warp* warp : block.warps()) {
    for (const Path& path : warp->paths()) {
      if (path.state == Path::State::arrived && warp->program.code[path.pc].flow == Flow::barrier)
        return warp->actor(path);
    }
  }
  return std::nullopt;
}

StuckWait stuck_wait(Block& block, std::uint32_t address, const Actor& actor,
                     StuckMbarrier::Outcome outcome) {
  const MbarrierHistory& history = block.mbarriers[address];
  const Mbarrier& state = state_of(block, address);
  const bool knows_passes = block.core.grid.program.uses_async_proxy;
  const std::uint32_t seen = history.passes[actor.thread / warp_size].phases;
  return {actor,
          {.outcome = outcome,
           .barrier = mbarrier_at(block, address),
           .init_site = history.init_site,
           .phase = history.phases,
           .unseen_phases = knows_passes ? history.phases - seen : 0,
           .expected = static_cast<std::uint32_t>(state.expected),
           .pending = static_cast<std::uint32_t>(state.pending),
           .announced = history.announced,
           .delivered = history.delivered,
           .announced_at = history.announced_at,
           .copied_at = history.copied_at,
           .at_barrier = thread_at_barrier(block)}};
}

/// The lower, the likelier that this mbarrier holds up the others. One at which nothing has arrived
/// most often waits for threads that are stuck elsewhere, above all if copies complete on it.
int suspicion_rank(const StuckMbarrier& stuck) {
  if (stuck.init_site == no_site) return 0;
  if (stuck.pending == 0) return 1;
  if (stuck.pending != stuck.expected) return 2;
  return stuck.copied_at == no_site ? 3 : 4;
}

void report_likeliest_cause(MistakeLog& log, const std::vector<StuckWait>& waits) {
  if (waits.empty()) return;
  // Of producers and consumers that wait for each other, the producers are fewer, and go first.
  std::map<std::uint32_t, unsigned> warps_at;
  for (const StuckWait& wait : waits) ++warps_at[wait.actor.site];
  auto [actor, stuck] = std::ranges::min(waits, {}, [&](const StuckWait& wait) {
    return std::pair(suspicion_rank(wait.facts), warps_at[wait.actor.site]);
  });
  for (const auto& [other, facts] : waits) {
    if (other.site != actor.site && std::ranges::count(stuck.others, other.site, &Actor::site) == 0)
      stuck.others.push_back(other);
  }
  log.add({actor, stuck});
}

}  // namespace

MbarrierName mbarrier_at(Block& block, std::uint32_t address) {
  const Region& region = *block.shared(address);
  return {region.place, static_cast<std::uint32_t>(address - region.address)};
}

void report_stuck_mbarrier(std::span<Block* const> blocks) {
  std::vector<StuckWait> waits;
  for (Block* block : blocks) {
    for (const Warp* warp : block->warps()) {
      const std::optional<MbarrierWait>& wait = warp->awaited;
      if (wait && wait->changes == block->core.changes && warp->alive != 0) {
        waits.push_back(
            stuck_wait(*block, wait->address, wait->actor, StuckMbarrier::Outcome::deadlock));
      }
    }
  }
  if (!blocks.empty()) report_likeliest_cause(blocks.front()->core.checks.mistakes, waits);
}

void report_abandoned_wait(Block& block, StuckMbarrier::Outcome outcome) {
  std::vector<StuckWait> waits;
  for (const auto& [address, history] : block.mbarriers) {
    if (history.long_wait) waits.push_back(stuck_wait(block, address, *history.long_wait, outcome));
  }
  report_likeliest_cause(block.core.checks.mistakes, waits);
}

void check_for_missing_bytes(Block& block, std::uint32_t address) {
  const MbarrierHistory& history = block.mbarriers[address];
  if (!history.long_wait || state_of(block, address).pending != 0) return;
  const auto [actor, facts] =
      stuck_wait(block, address, *history.long_wait, StuckMbarrier::Outcome::given_up);
  block.core.checks.mistakes.add({actor, facts});
}

void report_excess_arrival(Block& owner, std::uint32_t address, const Actor& actor,
                           ExcessArrival facts) {
  const MbarrierHistory& history = owner.mbarriers[address];
  if (history.has_bad_count) return;
  check_for_missing_bytes(owner, address);
  const Mbarrier& state = state_of(owner, address);
  facts.barrier = mbarrier_at(owner, address);
  facts.init_site = history.init_site;
  facts.expected = state.expected;
  facts.pending = state.pending;
  owner.core.checks.mistakes.add({actor, facts});
}

}  // namespace course::sim
