/// \file
/// The texture and surface objects that a program has created, as it described them.
#pragma once

#include "device/memory/arrays.hpp"

#include <map>
#include <variant>

namespace course::device {

/// A texture object or a surface object.
using ObjectHandle = unsigned long long;

struct LinearTexels {
  sim::Address start = 0;
  sim::TexelFormat format;
  std::size_t bytes = 0;
};

struct PitchedTexels {
  sim::Address start = 0;
  sim::TexelFormat format;
  std::size_t width = 0, height = 0, pitch = 0;
};

/// The memory under an object. The alternatives are in the order of cudaResourceType.
using Resource = std::variant<ArrayHandle, MipmapHandle, LinearTexels, PitchedTexels>;

/// The handle or the pointer by which the program knows that memory.
const void* handle_of(const Resource& resource);

struct TextureObject {
  sim::Allocation* allocation = nullptr;  ///< What kernels see: sim/texture.hpp.
  Resource resource;
  sim::Sampler sampler;
};

class TextureObjects {
 public:
  explicit TextureObjects(sim::Memory& memory) : memory_(memory) {}

  ObjectHandle add(sim::Texture texture, const Resource& resource, const sim::Sampler& as_given,
                   const CallSite& site);
  /// Ends a live object for the host. Kernels can use it until release_removed().
  void remove(ObjectHandle handle, const CallSite& site);
  void release_removed();
  void release_all(const CallSite& site);

  /// Throws Failure unless it is a live object.
  const TextureObject& operator[](ObjectHandle handle) const;
  [[nodiscard]] const std::map<ObjectHandle, TextureObject>& live() const { return live_; }

 private:
  sim::Memory& memory_;
  std::map<ObjectHandle, TextureObject> live_;
  std::vector<sim::Allocation*> removed_;
};

}  // namespace course::device
