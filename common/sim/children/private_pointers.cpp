#include "sim/children/private_pointers.hpp"

#include "sim/machine/block.hpp"

namespace course::sim {

std::optional<std::string> private_memory_at(const Warp& warp, std::uint64_t bits) {
  if (bits >> 32 == shared_window >> 32) {
    const Region* variable = warp.block.shared(bits);
    if (variable != nullptr &&
        static_cast<std::uint32_t>(bits - variable->address) <= variable->bytes)
      return "the __shared__ variable " + variable->place.variable->name;
  } else if (space_of(bits) == Space::local) {
    const std::int64_t offset = local_address::offset(bits);
    if (local_address::object(bits) < warp.program.local_objects.size() &&
        offset >= local_address::frame(bits) && offset <= warp.stacks.stride())
      return "a local variable";
  }
  return std::nullopt;
}

}  // namespace course::sim
