#include "sim/machine/check_state.hpp"

namespace course::sim {

// The limit is needed because scattered accesses to single bytes take 24 bytes of records for each.
void CheckState::limit_shadow_memory(const Grid& grid) {
  constexpr std::int64_t always_allowed = 48 << 20;
  if (records.bytes_in_use() <= always_allowed / grid.cores) return;
  if (record_budget_ == 0) {
    std::size_t bytes = 0;
    for (const Allocation* live : grid.memory.live()) bytes += live->bytes;
    record_budget_ = (always_allowed + static_cast<std::int64_t>(bytes) * 5 / 2) / grid.cores;
  }
  records.shrink_to(record_budget_);
}

}  // namespace course::sim
