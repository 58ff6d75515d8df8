#include "sim/checks/slow_twins.hpp"

#include <cstring>

#include "sim/machine/block.hpp"

namespace course::sim {

void verify_resolved(const Warp& warp, const Instruction& instruction, const Request& request,
                     AccessGroup group) {
  const Region& region = group.region();
  if (region.place.space == Space::local) return;  // Local memory is never cached.
  const bool in_shared = region.place.space == Space::shared;
  verify(group.bytes() == request.bytes, "the access has the width of the cached one");
  verify(in_shared || !region.place.allocation->freed, "the buffer has not been freed");
  for_each_lane(group.lanes(), [&](unsigned lane) {
    const Address address = warp.get(request.address, lane) + instruction.offset;
    const Space space = request.space == Space::generic ? space_of(address) : request.space;
    verify(space == region.place.space, "every lane's address is in the same state space");
    verify(!in_shared || warp.block.shared(address) == &region,
           "every lane's address is from the same shared variable of this block");
    const Address offset =
        in_shared ? static_cast<std::uint32_t>(address - region.address) : address - region.address;
    verify(offset == group.offset(lane), "the pattern has every lane's offset");
    verify(offset + request.bytes <= region.bytes, "every lane is in bounds");
    verify(address % request.bytes == 0, "every lane is aligned");
  });
}

void verify_loaded(const Warp& warp, Slot result, AccessGroup group) {
  // In a program with a race, another core may have changed the bytes since the load.
  if (group.region().place.space == Space::global && warp.core.grid.parallel) return;
  for_each_lane(group.lanes(), [&](unsigned lane) {
    const std::uint64_t value = warp.get(result, lane);
    verify(std::memcmp(&value, group.region().data + group.offset(lane), group.bytes()) == 0,
           "a vector load gives every lane its own element");
  });
}

}  // namespace course::sim
