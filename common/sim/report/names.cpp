#include "sim/report/names.hpp"

#include <fmt/format.h>

namespace course::sim {
namespace {

std::string coordinates(const Dim3& shape, std::uint64_t index) {
  const Dim3 at = shape.position(index);
  if (shape.z > 1) return fmt::format("({}, {}, {})", at.x, at.y, at.z);
  return shape.y > 1 ? fmt::format("({}, {})", at.x, at.y) : std::to_string(at.x);
}

/// "4000-byte buffer", "32-byte __constant__ variable weights".
std::string sized_name(const Allocation& allocation) {
  constexpr std::array kinds{
      "buffer",         "__device__ variable", "__constant__ variable", "buffer from malloc",
      "managed buffer", "pinned buffer",       "registered buffer",     "CUDA array"};
  if (allocation.texture != nullptr) return allocation.name;
  if (holds_arguments(allocation))
    return fmt::format("{} bytes of the kernel's arguments", allocation.bytes);
  return fmt::format("{}-byte {}{}{}", allocation.bytes,
                     kinds.at(static_cast<std::size_t>(allocation.kind)),
                     allocation.name.empty() ? "" : " ", allocation.name);
}

}  // namespace

std::string name_of(const Actor& actor, const Launch& launch) {
  return fmt::format("block {}, thread {}", coordinates(launch.grid, actor.block),
                     coordinates(launch.block, actor.thread));
}

std::string name_of_block(std::uint64_t index, const Launch& launch) {
  return "block " + coordinates(launch.grid, index);
}

std::string owner_of(const Place& place, const Actor& member, const Launch& launch) {
  const Dim3 &grid = launch.grid, cluster = launch.cluster.value_or(Dim3{});
  const unsigned rank = place.rank.value_or(0);
  const Dim3 at = grid.position(member.block), inner = cluster.position(rank);
  const std::uint64_t x = at.x - at.x % cluster.x + inner.x, y = at.y - at.y % cluster.y + inner.y,
                      z = at.z - at.z % cluster.z + inner.z;
  return fmt::format("{} (rank {} of the cluster)",
                     name_of_block((z * grid.y + y) * grid.x + x, launch), rank);
}

std::string name_of(const Place& place) {
  if (place.variable != nullptr)
    return fmt::format("the {}-byte {}__shared__ variable {}", place.bytes,
                       place.variable->dynamic ? "extern " : "", place.variable->name);
  if (place.allocation != nullptr && !place.allocation->name.empty())
    return "the " + sized_name(*place.allocation);
  if (place.allocation == nullptr && place.bytes == 0)
    return place.space == Space::shared ? "shared memory" : "local memory";
  const std::string name = place.allocation != nullptr
                               ? sized_name(*place.allocation)
                               : fmt::format("{}-byte local array", place.bytes);
  const std::size_t digits = name.find('-');
  const bool vowel =
      name[0] == '8' || (digits % 3 == 2 && (name.starts_with("11") || name.starts_with("18")));
  return (vowel ? "an " : "a ") + name;
}

std::string name_of(const MbarrierName& barrier) {
  constexpr std::size_t mbarrier_bytes = 8, largest_array = 32 * mbarrier_bytes;
  const SharedVariable& variable = *barrier.place.variable;
  if (variable.dynamic || variable.bytes > largest_array)
    return fmt::format("the mbarrier at byte {} of {}", barrier.offset, variable.name);
  if (variable.bytes == mbarrier_bytes) return "the mbarrier " + variable.name;
  return fmt::format("the mbarrier {}[{}]", variable.name, barrier.offset / mbarrier_bytes);
}

std::string element(const Place& place, std::int64_t offset, std::int64_t bytes) {
  if (place.allocation != nullptr && place.allocation->kind == MemoryKind::array) {
    const auto [texel_bytes, width, height] = place.allocation->texels;
    const auto depth = static_cast<std::uint32_t>(place.bytes / texel_bytes / width / height);
    return "texel " + coordinates({width, height, depth}, offset / texel_bytes);
  }
  const auto size = static_cast<std::int64_t>(place.bytes);
  constexpr std::int64_t widest_element = 32;  // Anything wider is a piece of a bulk copy.
  if (bytes <= widest_element && size % bytes == 0 && offset % bytes == 0)
    return fmt::format("element {} of {}", offset / bytes, size / bytes);
  return fmt::format("bytes {} to {} of {}", offset, offset + bytes - 1, size);
}

std::string describe(const Allocation& allocation) {
  const Location where = look_up(allocation.allocated_at);
  return "the " + sized_name(allocation) +
         (where.line != 0 ? " allocated at " + to_string(where) : "");
}

}  // namespace course::sim
