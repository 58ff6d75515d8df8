// txq and suq, for an object's width, height and depth.

#include "sim/ops/texture/object.hpp"
#include "sim/ops/texture/opcodes.hpp"

namespace course::sim {
namespace {

/// The layers count as the axis after the last one of the geometry.
std::array<std::uint32_t, 3> queried_size(const Texture& texture, bool as_surface) {
  const Image& image = texture.levels.front();
  if (texture.geometry <= Geometry::line)
    return {image.width, texture.layered ? image.depth : as_surface ? 0 : 1, 0};
  if (texture.geometry == Geometry::cube && !as_surface)
    return {image.width, image.height, texture.layered ? image.depth / cube_faces : 0};
  const bool is_flat = texture.geometry == Geometry::plane && !texture.layered;
  return {image.width, image.height, is_flat ? 0 : image.depth};
}

void query_size(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const TextureAccess access = texture_access(instruction);
  Lanes<std::uint32_t> sizes{};
  for_each_object(warp, instruction, lanes, [&](const Allocation& object, LaneMask users) {
    const auto size = queried_size(*object.texture, access.is_for_surface());
    for_each_lane(users, [&](unsigned lane) { sizes[lane] = size[access.component]; });
  });
  warp.assign<std::uint32_t>(instruction.result(), lanes,
                             [&](unsigned lane) { return sizes[lane]; });
  if (warp.taint.any()) warp.taint.clear_results(instruction, lanes);
}

template <TextureAccess::Kind kind>
void decode_query(Decoder& decoder) {
  const auto axis = decoder.take_one_of({"width", "height", "depth"});
  if (!axis || !decoder.take("b32")) decoder.unsupported();
  TextureAccess access{kind};
  access.component = *axis;
  emit_texture_access(decoder, query_size, {decoder.result(0, ptx::Type::b32)},
                      {decode_object(decoder, decoder.operand(1), access)}, access);
}

}  // namespace

void add_texture_query_opcodes(OpcodeTable& table) {
  table.insert({{"txq", decode_query<TextureAccess::Kind::texture_query>},
                {"suq", decode_query<TextureAccess::Kind::surface_query>}});
}

}  // namespace course::sim
