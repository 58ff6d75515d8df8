#include "sim/ops/bulk/issuer.hpp"

#include "sim/checks/bounds.hpp"
#include "sim/checks/peers.hpp"

namespace course::sim {

void Issuer::fail(const BadBulkCopy& facts, Fault fault) const {
  report(facts);
  throw Abort{fault};
}

Position Issuer::in_shared(Address address, std::uint32_t bytes, std::uint32_t alignment) const {
  using enum BadBulkCopy::Why;
  Region* region = warp.block.shared(address);
  if (region == nullptr) {
    check_rank(warp, instruction, lane, address, Operation::store);
    fail({not_shared, static_cast<std::uint32_t>(address)}, Fault::illegal_address);
  }
  if (address % alignment != 0) {
    fail({shared_alignment, static_cast<std::int64_t>(address % alignment), alignment,
          region->place},
         Fault::misaligned_address);
  }
  const std::int64_t offset = static_cast<std::int32_t>(address - region->address);
  if (offset >= 0 && offset + bytes <= region->bytes)
    return {region, static_cast<std::uint32_t>(offset)};
  const BadBulkCopy overrun{shared_overrun, offset, bytes, region->place};
  if (region->first + offset + bytes > warp.core.grid.shared_bytes() + unnoticed_shared)
    fail(overrun, Fault::illegal_address);
  report(overrun);
  return {};
}

Position Issuer::in_global(Address address, std::uint32_t bytes) {
  if (last_buffer_ == nullptr || address - last_buffer_->address >= last_buffer_->bytes) {
    last_buffer_ = warp.core.grid.region(address);
    if (last_buffer_ == nullptr) return {};
    warp.core.sums.flush(*last_buffer_);
  }
  const Address offset = address - last_buffer_->address;
  if (offset + bytes > last_buffer_->bytes || last_buffer_->place.allocation->freed) return {};
  return {last_buffer_, static_cast<std::uint32_t>(offset)};
}

void Issuer::reject_global(Address address, Address start, BadBulkCopy overrun) const {
  using enum BadBulkCopy::Why;
  const std::int64_t by_map = overrun.why == map_overrun ? 1 : 0;
  Allocation* buffer = warp.core.grid.memory.nearest(start);
  if (buffer == nullptr || space_of(start) != Space::global)
    fail({stray, static_cast<std::int64_t>(start), by_map}, Fault::illegal_address);
  overrun.place = {Space::global, buffer, nullptr, buffer->bytes};
  if (buffer->freed) return report({freed, 0, by_map, overrun.place});
  const auto start_offset = static_cast<std::int64_t>(start - buffer->address);
  overrun.value += start_offset;
  overrun.limit += by_map * start_offset;
  if (address - buffer->address + unnoticed_global >= buffer->bytes + 2 * unnoticed_global)
    fail(overrun, Fault::illegal_address);
  report(overrun);
}

}  // namespace course::sim
