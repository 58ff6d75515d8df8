/// \file
/// CUDA arrays and mipmapped arrays: memory that only copies, textures and surfaces can reach.
#pragma once

#include "device/memory/buffers.hpp"
#include "sim/texture.hpp"

#include <map>
#include <vector>

// The runtime's handle types are the driver's under other names.
struct CUarray_st;
struct CUmipmappedArray_st;

namespace course::device {

using ArrayHandle = CUarray_st*;
using MipmapHandle = CUmipmappedArray_st*;

/// An array as the program asks for it. The sizes count texels, and an absent one is 0.
struct ArrayShape {
  /// The runtime and the driver give these the same numbers.
  enum Flag : unsigned {
    layered = 0x01,
    surface_load_store = 0x02,
    cubemap = 0x04,
    texture_gather = 0x08,
    sparse = 0x40,
    deferred_mapping = 0x80,
    video = 0x100,
  };

  sim::TexelFormat format;
  std::size_t width = 0, height = 0;
  std::size_t depth = 0;  ///< Or its layers, or the faces of all its layers.
  unsigned flags = 0;

  [[nodiscard]] bool has(Flag flag) const { return (flags & flag) != 0; }
  [[nodiscard]] sim::Geometry geometry() const;
};

struct Array {
  ArrayShape shape;
  sim::Allocation* storage = nullptr;
  bool is_level = false;  ///< It belongs to a mipmapped array, and is freed with that.

  [[nodiscard]] sim::Image image() const;
};

struct Mipmap {
  std::vector<ArrayHandle> levels;
};

/// Its functions throw Failure for a bad shape or handle, or if memory runs out.
class Arrays {
 public:
  explicit Arrays(Buffers& buffers) : buffers_(buffers) {}

  ArrayHandle allocate(const ArrayShape& shape, const CallSite& site);
  /// It has at least one level, and none after the one that is a single texel.
  MipmapHandle allocate_mipmap(ArrayShape shape, unsigned levels, const CallSite& site);
  void release(ArrayHandle handle, const CallSite& site);
  void release(MipmapHandle handle, const CallSite& site);
  /// Forgets every handle. Their memory goes with all other buffers.
  void clear();

  const Array& operator[](ArrayHandle handle) const { return arrays_[handle]; }
  const Mipmap& operator[](MipmapHandle handle) const { return mipmaps_[handle]; }
  [[nodiscard]] bool is_array(const void* handle) const { return arrays_.contains(handle); }
  [[nodiscard]] bool is_mipmap(const void* handle) const { return mipmaps_.contains(handle); }
  /// The live array that has this memory, or null.
  [[nodiscard]] ArrayHandle stored_in(const sim::Allocation* storage) const;

 private:
  ArrayHandle add(const ArrayShape& shape, bool is_level, const CallSite& site);

  Buffers& buffers_;
  Handles<ArrayHandle, Array> arrays_{"array", Error::invalid_resource_handle};
  Handles<MipmapHandle, Mipmap> mipmaps_{"mipmapped array", Error::invalid_resource_handle};
  std::map<const sim::Allocation*, ArrayHandle> by_storage_;
};

}  // namespace course::device
