#include "sim/observers/touch_recorder.hpp"

#include "sim/machine/block.hpp"

namespace course::sim {

void TouchRecorder::on_access(const Warp& warp, const Instruction&, const Request& request,
                              AccessGroup group) {
  const Region& region = group.region();
  if (is_full() || region.place.space != Space::global ||
      region.place.allocation->kind == MemoryKind::constant)
    return;
  for_each_lane(group.lanes(), [&](unsigned lane) {
    if (is_full()) return;
    touches.push_back({.buffer = region.place.allocation->address,
                       .offset = static_cast<std::int64_t>(region.first + group.offset(lane)),
                       .bytes = group.bytes(),
                       .block = static_cast<std::uint32_t>(warp.block.index),
                       .thread = warp.thread(request.maker(lane)),
                       .write = request.operation != Operation::load});
  });
}

void TouchRecorder::on_bad_access(const Warp& warp, unsigned lane, const BadAccess& access) {
  if (is_full() || access.place.allocation == nullptr) return;
  touches.push_back({.buffer = access.place.allocation->address,
                     .offset = access.offset,
                     .bytes = access.bytes,
                     .block = static_cast<std::uint32_t>(warp.block.index),
                     .thread = warp.thread(lane),
                     .write = access.operation != Operation::load,
                     .out_of_bounds = true});
}

}  // namespace course::sim
