#include "device/memory/texture_objects.hpp"

#include <utility>

namespace course::device {

const void* handle_of(const Resource& resource) {
  if (const auto* array = std::get_if<ArrayHandle>(&resource)) return *array;
  if (const auto* mipmap = std::get_if<MipmapHandle>(&resource)) return *mipmap;
  if (const auto* linear = std::get_if<LinearTexels>(&resource)) return pointer_to(linear->start);
  return pointer_to(std::get<PitchedTexels>(resource).start);
}

ObjectHandle TextureObjects::add(sim::Texture texture, const Resource& resource,
                                 const sim::Sampler& as_given, const CallSite& site) {
  sim::Allocation* const allocation = sim::create_object(memory_, std::move(texture), site);
  require(allocation != nullptr, "There is no memory left for it.", Error::memory_allocation);
  live_[allocation->address] = {allocation, resource, as_given};
  return allocation->address;
}

void TextureObjects::remove(ObjectHandle handle, const CallSite& site) {
  removed_.emplace_back(live_.extract(handle).mapped().allocation)->freed_at = site;
}

void TextureObjects::release_removed() {
  for (sim::Allocation* object : std::exchange(removed_, {}))
    memory_.free(*object, object->freed_at);
}

void TextureObjects::release_all(const CallSite& site) {
  while (!live_.empty()) remove(live_.begin()->first, site);
  release_removed();
}

const TextureObject& TextureObjects::operator[](ObjectHandle handle) const {
  const auto found = live_.find(handle);
  require(found != live_.end(), "The object has been destroyed, or was never created.");
  return found->second;
}

}  // namespace course::device
