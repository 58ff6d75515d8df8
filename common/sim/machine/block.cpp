#include "sim/machine/block.hpp"

#include <algorithm>

namespace course::sim {

Block::Block(Core& owner, Cluster& member_of, unsigned own_rank)
    : core(owner),
      cluster(member_of),
      rank(own_rank),
      happens_before(owner.checks.clocks, cluster.clocks, owner.grid.warps_in_block(),
                     owner.grid.blocks_to_run()),
      taint_sources(cluster.taint_sources) {
  const Grid& grid = core.grid;
  shared_bytes_.resize(grid.shared_bytes());
  shared_states_.resize(grid.shared_bytes());
  access_logs_.resize(grid.program.shared.size());
  for (const SharedVariable& variable : grid.program.shared) {
    const std::uint32_t bytes =
        variable.dynamic ? grid.launch.dynamic_shared_bytes : variable.bytes;
    const Address address = shared_address::make(variables_.size(), variable.offset) +
                            (rank << shared_address::rank_shift);
    variables_.push_back({.place = {Space::shared, nullptr, &variable, bytes},
                          .address = address,
                          .bytes = bytes,
                          .first = variable.offset,
                          .data = shared_bytes_.data() + variable.offset,
                          .states = shared_states_.data() + variable.offset,
                          .shadow = std::make_unique<ShadowMemory>(address, bytes),
                          .access_log = &access_logs_[variables_.size()]});
    if (!has_peers()) continue;
    variables_.back().place.rank = rank;
    // The log ends at each of the block's barriers, which order nothing for its peers.
    variables_.back().access_log = nullptr;
  }
  if (!grid.program.uses_async_proxy) return;
  async_shadow.cover(grid.shared_bytes(), grid.program.proxies.stores_words ? 2 : 4);
  for (Region& variable : variables_) {
    variable.access_log = nullptr;  // An access that is only logged would bypass the cells.
    variable.has_async_accesses = true;
    variable.async_shadow = &async_shadow;
  }
}

void Block::reset(std::uint64_t turn) {
  index = core.grid.block_at(turn);
  // Most blocks lie in the first row of their grid, and need no division.
  const Dim3& grid = core.grid.launch.grid;
  position = index < grid.x ? Dim3{static_cast<std::uint32_t>(index), 0, 0} : grid.position(index);
  happens_before.start(turn);
  last_barrier = no_site;
  pending.clear();
  proxy_fences.clear();
  mbarriers.clear();
  async_shadow.clear();
  has_ended = false;
  std::ranges::fill(shared_bytes_, unwritten_byte);
  std::ranges::fill(shared_states_, ByteState::unwritten);
  for (Region& variable : variables_) variable.undefined_bytes = variable.bytes;
  instructions_ = idle_cycles = clock_reads_ = 0;
  if (!has_peers()) return;
  visits.clear();
  for (Region& variable : variables_) variable.shadow->clear(variable.bytes);
}

bool Block::is_in_cluster_of(std::uint64_t other) const {
  for (unsigned member = 0; member < cluster.size(); ++member) {
    if (cluster.block(member).index == other) return true;
  }
  return false;
}

Region* Block::peers_variable(Address address) const {
  const unsigned owner = shared_address::rank(address);
  return owner < cluster.size() ? cluster.block(owner).own_variable(address) : nullptr;
}

Location Block::waits_at() const {
  for (const auto& each : warps_) {
    for (const Path& path : each->paths()) {
      if (path.state == Path::State::ready)
        return core.grid.program.sites[each->actor(path).site].location;
    }
  }
  return {};
}

std::uint64_t Block::cycles() const {
  constexpr std::uint64_t cycles_per_instruction = 4;
  return (instructions_ + core.instructions - slice_began_) * cycles_per_instruction + idle_cycles;
}

std::uint64_t Block::read_clock() {
  // A loop that waits for the clock would take minutes to count out a second.
  constexpr std::uint64_t patience = 4096;
  idle_cycles += ++clock_reads_ > patience ? std::min<std::uint64_t>(cycles() / 256, 1 << 20) : 1;
  return cycles();
}

}  // namespace course::sim
