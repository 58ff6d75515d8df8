#include "sim/machine/check_state.hpp"

namespace course::sim {

std::size_t CheckState::device_bytes(const Grid& grid) {
  if (device_bytes_ == 0) {
    for (const Allocation* live : grid.memory.live()) device_bytes_ += live->bytes;
  }
  return device_bytes_;
}

// The limit is needed because scattered accesses to single bytes take 24 bytes of records for each.
void CheckState::limit_shadow_memory(const Grid& grid) {
  constexpr std::size_t clock_nodes = 400'000, node_bytes = 128, most_recent_cells = 16'384;
  if (clocks.size() > clock_nodes &&
      clocks.size() > clock_nodes + device_bytes(grid) / node_bytes) {
    clocks.abandon();
    mistakes.note_cut_short(RaceCheckLimit::clocks);
  }
  if (recent_cells.size() > most_recent_cells) recent_cells.clear();

  constexpr std::int64_t always_allowed = 48 << 20;
  if (records.bytes_in_use() <= always_allowed / grid.cores) return;
  const std::int64_t budget =
      always_allowed + static_cast<std::int64_t>(device_bytes(grid)) * 5 / 2;
  if (!records.shrink_to(budget / grid.cores, HappensBefore::tick_bits_for(grid.blocks_to_run())))
    mistakes.note_cut_short(RaceCheckLimit::records);
}

}  // namespace course::sim
