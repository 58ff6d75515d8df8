#include "replay/why/history.hpp"

#include <algorithm>

namespace course::replay {

LaunchRecord& History::add_launch(const sim::Launch& launch, const sim::Memory& memory) {
  std::erase_if(shadows, [](const auto& entry) { return entry.first->freed; });
  const std::uint64_t first_block =
      launches.empty() ? 0 : launches.back().first_block + launches.back().grid.count();
  return launches.emplace_back(LaunchRecord{launches.size() + 1,
                                            first_block,
                                            &KernelCode::of(*launch.kernel),
                                            launch.grid,
                                            launch.block,
                                            launch.launched_at,
                                            {launch, memory}});
}

void History::add_transfer(const device::Operation& operation) {
  const auto* copy = std::get_if<device::CopyTask>(&operation.task);
  const auto* fill = std::get_if<device::FillTask>(&operation.task);
  if (copy == nullptr && fill == nullptr) return;
  const device::Region& to = copy != nullptr ? copy->to : fill->to;
  const device::Extent& extent = copy != nullptr ? copy->extent : fill->extent;
  if (to.allocation == nullptr) return;
  const Origin origin = Origin::of(Origin::Kind::transfer, transfers.size());
  transfers.push_back(
      {fill != nullptr ? "set by the memset" : "copied from the host", operation.site});
  for (std::size_t row = 0; row < extent.height * extent.depth; ++row) {
    // The host may have changed its own memory since a kernel's result was copied there.
    if (copy != nullptr && !copy->from.on_host()) {
      copy_origins(*copy, row, origin);
    } else {
      shadows[to.allocation].set(to.row(extent, row) - to.allocation->address, extent.width,
                                 origin);
    }
  }
}

void History::add_routine(const device::Operation& operation) {
  const Origin origin = Origin::of(Origin::Kind::transfer, transfers.size());
  transfers.push_back(
      {"computed by " + std::get<device::RoutineTask>(operation.task).name, operation.site});
  for (const auto& accesses : operation.footprint.lists()) {
    for (const device::Access& access : accesses) {
      if (!access.write) continue;
      shadows[access.allocation].set(access.begin - access.allocation->address,
                                     access.end - access.begin, origin);
    }
  }
}

void History::copy_origins(const device::CopyTask& copy, std::size_t row, Origin otherwise) {
  const Shadow& source = shadows[copy.from.allocation];
  Shadow& target = shadows[copy.to.allocation];
  const std::size_t from = copy.from.row(copy.extent, row) - copy.from.allocation->address,
                    to = copy.to.row(copy.extent, row) - copy.to.allocation->address;
  for (std::size_t done = 0, run = 0; done < copy.extent.width; done += run) {
    run = std::min(source.run_at(from + done), copy.extent.width - done);
    const Origin origin = source.at(from + done);
    target.set(to + done, run, origin == Origin{} ? otherwise : origin);
  }
}

Origin History::origin_at(const sim::Allocation& buffer, std::size_t offset) const {
  const auto shadow = shadows.find(&buffer);
  const Origin origin = shadow == shadows.end() ? Origin{} : shadow->second.at(offset);
  if (origin != Origin{}) return origin;
  if (!buffer.written.all(offset, 1)) return Origin::of(Origin::Kind::unwritten);
  const bool is_variable =
      buffer.kind == sim::MemoryKind::variable || buffer.kind == sim::MemoryKind::constant;
  return Origin::of(is_variable ? Origin::Kind::initial : Origin::Kind::host);
}

const LaunchRecord& History::launch_of(Origin block) const {
  return *std::prev(
      std::ranges::upper_bound(launches, block.index(), {}, &LaunchRecord::first_block));
}

}  // namespace course::replay
