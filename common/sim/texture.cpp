#include "sim/texture.hpp"

#include <utility>

namespace course::sim {

Allocation* create_object(Memory& memory, Texture texture, LazyLocation where) {
  Allocation* const object = memory.allocate(1, MemoryKind::constant, std::move(where));
  if (object == nullptr) return nullptr;
  fill(*object, 0, std::byte{0}, 1);
  for (const Image& level : texture.levels) {
    if (Allocation* texels = memory.find(level.address)) texels->holds_texels = true;
  }
  object->name = texture.is_surface ? "surface object" : "texture object";
  object->texture = std::make_shared<const Texture>(std::move(texture));
  return object;
}

}  // namespace course::sim
