// suld and sust, in the unformatted forms that CUDA C++ uses.

#include <algorithm>
#include <cstring>

#include "sim/checks/races.hpp"
#include "sim/checks/uninitialized.hpp"
#include "sim/compile/function_compiler.hpp"
#include "sim/ops/texture/object.hpp"
#include "sim/ops/texture/opcodes.hpp"

namespace course::sim {
namespace {

constexpr unsigned first_value_source = layer_source + 1;
constexpr std::size_t widest_surface_access = 16;

/// Whether the access reaches the texels at all. If not, a GPU reads zeros.
bool reaches_surface(const Texture& surface, TextureAccess access) {
  if (surface.geometry == Geometry::buffer) return false;
  return access.geometry == Geometry::plane ? surface.geometry != Geometry::line
                                            : access.geometry == surface.geometry;
}

[[noreturn]] void fault_at(Warp& warp, const Instruction& instruction, unsigned lane,
                           TextureMisuse::Why why, const Allocation& object,
                           std::array<std::int32_t, 3> position) {
  warp.report(instruction, lane,
              TextureMisuse{why, texture_access(instruction), object.address, &object, position});
  throw Abort{why == TextureMisuse::Why::misaligned ? Fault::misaligned_address
                                                    : Fault::illegal_address};
}

/// The address that one lane accesses, or 0 if its boundary mode drops the access.
Address surface_address(Warp& warp, const Instruction& instruction, const Allocation& object,
                        unsigned lane) {
  const TextureAccess access = texture_access(instruction);
  const Texture& surface = *object.texture;
  const Image& image = surface.levels.front();
  const auto operand = [&](unsigned index) {
    return static_cast<std::int32_t>(warp.read<std::uint32_t>(instruction.source(index))[lane]);
  };
  // The hardware has 16 bits for a layer.
  const std::array position{
      operand(x_source), operand(y_source),
      surface.geometry == Geometry::volume ? operand(z_source) : operand(layer_source) & 0xffff};
  if (position[0] % access.bytes != 0)
    fault_at(warp, instruction, lane, TextureMisuse::Why::misaligned, object, position);

  const auto row_bytes = static_cast<std::int32_t>(image.width * surface.format.bytes());
  const std::array last{(row_bytes - access.bytes) & -access.bytes,
                        static_cast<std::int32_t>(image.height) - 1,
                        static_cast<std::int32_t>(image.depth) - 1};
  std::array<std::int32_t, 3> inside{};
  for (unsigned axis = 0; axis < inside.size(); ++axis)
    inside[axis] = std::min(std::max(position[axis], 0), last[axis]);
  if (inside != position || last[0] < 0 || last[1] < 0) {
    if (access.boundary == TextureAccess::Boundary::trap)
      fault_at(warp, instruction, lane, TextureMisuse::Why::outside, object, position);
    if (access.boundary == TextureAccess::Boundary::zero || last[0] < 0 || last[1] < 0) return 0;
  }
  const Address address =
      image.address + (Address{image.height} * inside[2] + inside[1]) * image.pitch + inside[0];
  if (address % access.bytes != 0)
    throw Unsupported(
        "a surface access of several texels, whose size does not divide that of a row");
  return address;
}

/// Resolves the addresses of those lanes that reach their surfaces.
AddressResolver resolve_surface(Warp& warp, const Instruction& instruction, Operation operation,
                                LaneMask lanes) {
  const TextureAccess access = texture_access(instruction);
  Lanes<Address> addresses{};
  lanes =
      lanes_with_position(warp, instruction, {&instruction.source(0), first_value_source}, lanes);
  for_each_object(warp, instruction, lanes, [&](const Allocation& object, LaneMask users) {
    const Texture& surface = *object.texture;
    if (!reaches_surface(surface, access))
      return report_misuse(warp, instruction, users, TextureMisuse::Why::wrong_geometry, object);
    const bool has_slices =
        surface.geometry == Geometry::volume ? access.geometry == Geometry::volume : access.layered;
    if (!has_slices && surface.levels.front().depth > 1)
      report_misuse(warp, instruction, users, TextureMisuse::Why::other_geometry, object);
    for_each_lane(users, [&](unsigned lane) {
      addresses[lane] = surface_address(warp, instruction, object, lane);
    });
  });
  return resolve_texels(warp, instruction, operation, addresses, access.bytes,
                        lanes_where([&](unsigned lane) { return addresses[lane] != 0; }));
}

void load_surface(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const std::span results(instruction.operands, instruction.results);
  AddressResolver resolver = resolve_surface(warp, instruction, Operation::load, lanes);
  if (warp.taint.any()) warp.taint.clear_results(instruction, lanes);
  for (const Slot result : results)
    for_each_lane(lanes, [&](unsigned lane) { warp.set(result, lane, 0); });
  while (resolver.next()) {
    const AccessGroup group = resolver.group;
    const std::size_t bytes = group.bytes() / results.size();
    for (std::size_t part = 0; part < results.size(); ++part) {
      for_each_lane(group.lanes(), [&](unsigned lane) {
        std::uint64_t value = 0;
        std::memcpy(&value, group.region().data + group.offset(lane) + part * bytes, bytes);
        warp.set(results[part], lane, value);
      });
    }
    if (may_be_unwritten(group.region()))
      check_loaded(warp, instruction, group, results, results.size() > 1);
    check_access(warp, instruction, group, AccessKind::read);
  }
}

void store_surface(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const std::span values(&instruction.source(first_value_source),
                         instruction.sources - first_value_source);
  const std::size_t bytes = texture_access(instruction).bytes / values.size();
  alignas(64) std::array<std::byte, widest_surface_access * warp_size> packed;
  for (std::size_t part = 0; part < values.size(); ++part) {
    for_each_lane(lanes, [&](unsigned lane) {
      const std::uint64_t value = warp.get(values[part], lane);
      std::memcpy(&packed[(lane * values.size() + part) * bytes], &value, bytes);
    });
  }
  for (AddressResolver resolver = resolve_surface(warp, instruction, Operation::store, lanes);
       resolver.next();) {
    ++warp.core.changes;
    store_checked(warp, instruction, resolver.group, AccessKind::write, packed.data());
    note_stored(warp, instruction, resolver.group, values, values.size() > 1);
  }
}

/// Takes the modifiers into `access`, and gives the type of one element.
ptx::Type take_surface_modifiers(Decoder& decoder, TextureAccess& access) {
  if (!decoder.take("b")) decoder.unsupported();
  take_geometry(decoder, access);
  decoder.take_one_of({"ca", "cg", "cs", "cv", "wb", "wt"});
  const auto vector = decoder.take_one_of({"v2", "v4"});
  const ptx::Type type = decoder.take_type();
  access.boundary = static_cast<TextureAccess::Boundary>(
      decoder.take_one_of({"trap", "clamp", "zero"}).value_or(0));
  access.bytes = ptx::size_of(type) * (vector ? 2 << *vector : 1);
  if (type < ptx::Type::b8 || type > ptx::Type::b64 || access.bytes > widest_surface_access ||
      access.geometry == Geometry::cube)
    decoder.unsupported();
  return type;
}

void decode_suld(Decoder& decoder) {
  TextureAccess access{.kind = TextureAccess::Kind::surface_read};
  const ptx::Type type = take_surface_modifiers(decoder, access);
  const std::vector<Slot> results = decoder.results(0, type);
  if (results.size() * ptx::size_of(type) != access.bytes) decoder.unsupported();
  emit_texture_access(decoder, load_surface, results,
                      decode_position(decoder, decoder.operand(1), access), access)
      .reads_texels = true;
  decoder.compiler().program().reads_texels = true;
}

void decode_sust(Decoder& decoder) {
  TextureAccess access{.kind = TextureAccess::Kind::surface_write};
  const ptx::Type type = take_surface_modifiers(decoder, access);
  const std::vector<Slot> values = decoder.sources(1, type);
  if (values.size() * ptx::size_of(type) != access.bytes) decoder.unsupported();
  std::vector<Slot> sources = decode_position(decoder, decoder.operand(0), access);
  sources.insert(sources.end(), values.begin(), values.end());
  emit_texture_access(decoder, store_surface, {}, sources, access);
}

}  // namespace

void add_surface_opcodes(OpcodeTable& table) {
  table.insert({{"suld", decode_suld}, {"sust", decode_sust}});
}

}  // namespace course::sim
