#include "sim/ops/texture/object.hpp"

#include <algorithm>

#include "sim/checks/taint_propagation.hpp"
#include "sim/compile/function_compiler.hpp"

namespace course::sim {
namespace {

/// The live object that has this handle. If there is none, it reports the lanes and gives null.
const Allocation* find_object(Warp& warp, const Instruction& instruction, Address handle,
                              LaneMask lanes) {
  using enum TextureMisuse::Why;
  const Region* region = warp.core.pattern_cache.entry(instruction).buffer;
  if (region == nullptr || region->address != handle) region = warp.core.grid.region(handle);
  const TextureAccess access = texture_access(instruction);
  if (region == nullptr || region->place.allocation->texture == nullptr) {
    for_each_lane(lanes, [&](unsigned lane) {
      warp.report(instruction, lane, TextureMisuse{not_an_object, access, handle});
    });
    return nullptr;
  }
  const Allocation& object = *region->place.allocation;
  if (object.freed) {
    report_misuse(warp, instruction, lanes, destroyed, object);
    return nullptr;
  }
  if (object.texture->is_surface != access.is_for_surface())
    report_misuse(warp, instruction, lanes, other_object, object);
  return &object;
}

void open_objects(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const Slot& handle = instruction.source(0);
  const auto handles = warp.copy_of<std::uint64_t>(handle);
  Lanes<std::uint64_t> objects{};
  for (LaneMask left = lanes_with_position(warp, instruction, {&handle, 1}, lanes); left != 0;) {
    const Address first = handles[first_lane(left)];
    const LaneMask same = left & lanes_where([&](unsigned lane) { return handles[lane] == first; });
    left &= ~same;
    const Allocation* const object = find_object(warp, instruction, first, same);
    if (object == nullptr) continue;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      if (handles[lane] == first) objects[lane] = reinterpret_cast<std::uint64_t>(object);
    }
    // Observers see this as a read of the object's byte, which puts it in the footprint.
    AddressResolver(warp, instruction, {handle, Space::global, Operation::load, 1}, same).next();
  }
  warp.assign<std::uint64_t>(instruction.result(), lanes,
                             [&](unsigned lane) { return objects[lane]; });
  if (warp.taint.any()) warp.taint.clear_results(instruction, lanes);
}

}  // namespace

void take_geometry(Decoder& decoder, TextureAccess& access) {
  using enum Geometry;
  constexpr std::array geometries{line, plane, volume, cube, line, plane, cube};
  const auto index = decoder.take_one_of({"1d", "2d", "3d", "cube", "a1d", "a2d", "acube"});
  if (!index) decoder.unsupported();
  access.geometry = geometries[*index];
  access.layered = *index >= 4;
}

Slot decode_object(Decoder& decoder, const ptx::Operand& operand, TextureAccess access) {
  // A name here is a texture reference, which CUDA 12 removed.
  if (operand.kind != ptx::Operand::Kind::address || operand.elements.empty() ||
      operand.elements[0].kind != ptx::Operand::Kind::reg)
    decoder.unsupported();
  const Slot object = decoder.temporary(ptx::Type::u64);
  emit_texture_access(decoder, open_objects, {object},
                      {decoder.source(operand.elements[0], ptx::Type::u64)}, access);
  return object;
}

std::vector<Slot> decode_position(Decoder& decoder, const ptx::Operand& operand,
                                  TextureAccess access) {
  if (operand.elements.size() != 2) decoder.unsupported();
  const ptx::Operand& whole = operand.elements[1];
  auto given = whole.elements.empty() ? std::span(&whole, 1) : std::span(whole.elements);
  const std::size_t axes = access.geometry == Geometry::line    ? 1
                           : access.geometry == Geometry::plane ? 2
                                                                : 3;
  if (given.size() < axes + (access.layered ? 1 : 0)) decoder.unsupported();

  std::vector<Slot> sources(layer_source + 1, decoder.constant(0, ptx::Type::u32));
  sources[object_source] = decode_object(decoder, operand, access);
  if (access.layered) {
    sources[layer_source] = decoder.source(given.front(), ptx::Type::u32);
    given = given.subspan(1);
  }
  const bool are_floats =
      access.kind == TextureAccess::Kind::sample || access.kind == TextureAccess::Kind::gather;
  for (std::size_t axis = 0; axis < axes; ++axis)
    sources[x_source + axis] =
        decoder.source(given[axis], are_floats ? ptx::Type::f32 : ptx::Type::s32);
  return sources;
}

Instruction& emit_texture_access(Decoder& decoder, Handler run, const std::vector<Slot>& results,
                                 const std::vector<Slot>& sources, TextureAccess access) {
  Instruction& instruction = decoder.emit(run, results, sources);
  instruction.options = std::bit_cast<std::uint32_t>(access);
  instruction.taint_rule = TaintRule::custom;
  instruction.target = decoder.compiler().program().pattern_cache_entries++;
  return instruction;
}

LaneMask lanes_with_position(Warp& warp, const Instruction& instruction,
                             std::span<const Slot> sources, LaneMask lanes) {
  if (!warp.taint.any()) return lanes;
  for (const Slot source : sources) {
    for_each_lane(warp.taint.lanes(source) & lanes, [&](unsigned lane) {
      const TaintLabel label = label_at_use(warp, instruction, source, lane);
      if (label.is_non_finite()) return;
      report_taint(warp, instruction, lane, label);
      lanes &= ~lane_bit(lane);
    });
  }
  return lanes;
}

void report_misuse(Warp& warp, const Instruction& instruction, LaneMask lanes,
                   TextureMisuse::Why why, const Allocation& object) {
  const TextureMisuse facts{why, texture_access(instruction), object.address, &object};
  // A note counts no threads.
  if (facts.is_tolerated()) lanes &= -lanes;
  for_each_lane(lanes, [&](unsigned lane) { warp.report(instruction, lane, facts); });
}

AddressResolver resolve_texels(Warp& warp, const Instruction& instruction, Operation operation,
                               const Lanes<Address>& addresses, std::uint32_t bytes,
                               LaneMask lanes) {
  constexpr Slot slot = fixed::scratch(0);
  std::ranges::copy(addresses, warp.write<Address>(slot));
  if (warp.taint.any()) warp.taint.clear(slot, all_lanes);
  return {warp, instruction, {slot, Space::global, operation, bytes}, lanes};
}

}  // namespace course::sim
