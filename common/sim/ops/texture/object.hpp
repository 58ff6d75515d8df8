/// @file
/// What all texture and surface instructions share: their object and their coordinates.
#pragma once

#include <bit>
#include <span>
#include <vector>

#include "sim/checks/bounds.hpp"
#include "sim/compile/decoder.hpp"
#include "sim/machine/block.hpp"

namespace course::sim {

inline TextureAccess texture_access(const Instruction& instruction) {
  return std::bit_cast<TextureAccess>(instruction.options);
}

/// Takes the geometry, such as `.a2d`, into `access`.
void take_geometry(Decoder& decoder, TextureAccess& access);

/// Emits code that checks the handle in `[handle, ...]`. In the slot that it returns, each lane has
/// a pointer to its object, or null.
Slot decode_object(Decoder& decoder, const ptx::Operand& operand, TextureAccess access);

/// The sources that such an instruction begins with. Those that its geometry lacks are 0.
enum TextureSource : unsigned { object_source, x_source, y_source, z_source, layer_source };
/// Decodes `[handle, {coordinates}]` into those sources.
std::vector<Slot> decode_position(Decoder& decoder, const ptx::Operand& operand,
                                  TextureAccess access);

Instruction& emit_texture_access(Decoder& decoder, Handler run, const std::vector<Slot>& results,
                                 const std::vector<Slot>& sources, TextureAccess access);

/// Reports the lanes in which one of these sources has no value, and returns the others.
LaneMask lanes_with_position(Warp& warp, const Instruction& instruction,
                             std::span<const Slot> sources, LaneMask lanes);

/// Calls `visit(object, lanes)` for each object that the lanes use. Nearly always there is one.
template <class Visit>
void for_each_object(const Warp& warp, const Instruction& instruction, LaneMask lanes,
                     Visit visit) {
  const auto objects = warp.copy_of<std::uint64_t>(instruction.source(object_source));
  while (lanes != 0) {
    const std::uint64_t object = objects[first_lane(lanes)];
    const LaneMask same =
        lanes & lanes_where([&](unsigned lane) { return objects[lane] == object; });
    if (object != 0) visit(*reinterpret_cast<const Allocation*>(object), same);
    lanes &= ~same;
  }
}

void report_misuse(Warp& warp, const Instruction& instruction, LaneMask lanes,
                   TextureMisuse::Why why, const Allocation& object);

/// Resolves the addresses of texels as those of any load or store are, with all the same checks.
AddressResolver resolve_texels(Warp& warp, const Instruction& instruction, Operation operation,
                               const Lanes<Address>& addresses, std::uint32_t bytes,
                               LaneMask lanes);

}  // namespace course::sim
