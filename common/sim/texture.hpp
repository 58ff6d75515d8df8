/// @file
/// Texture and surface objects: where their texels lie, and how a fetch picks and converts them.
///
/// An object is a one-byte constant Allocation, whose address is the program's handle. Each use
/// reads that byte, so a launch's footprint has the objects that it used as well as their texels.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/memory.hpp"

namespace course::sim {

struct TexelFormat {
  /// Numbered as cudaChannelFormatKind.
  enum class Kind : std::uint8_t { signed_integer, unsigned_integer, floating };

  Kind kind{};
  std::uint8_t channel_bytes = 0;  ///< 1, 2 or 4.
  std::uint8_t channels = 0;       ///< 1, 2 or 4.

  [[nodiscard]] std::uint32_t bytes() const { return channel_bytes * channels; }
  [[nodiscard]] bool is_integer() const { return kind != Kind::floating; }
};

enum class Geometry : std::uint8_t {
  buffer,  ///< Linear memory, which is read by index.
  line,
  plane,
  volume,
  cube,
};

inline constexpr std::uint32_t cube_faces = 6;

/// The texels of one mipmap level, row after row.
struct Image {
  Address address = 0;
  std::size_t pitch = 0;
  std::uint32_t width = 0, height = 1;
  std::uint32_t depth = 1;  ///< Its slices, its layers, or the faces of all its layers.
};

/// Numbered as the address modes of the runtime and the driver.
enum class AddressMode : std::uint8_t { wrap, clamp, mirror, border };

struct Sampler {
  std::array<AddressMode, 3> address_modes{};
  std::array<float, 4> border_color{};
  bool normalized_coordinates = false;
  bool normalized_values = false;  ///< Integers are read as floats from 0, or from -1, to 1.
  bool blends_texels = false, blends_levels = false;
  bool seamless = false;  ///< At the edge of a cube's face, the filter takes in the next face.
  bool srgb = false;
  bool exact_trilinear = false;  ///< It changes no fetch whose level the program gives.
  float level_bias = 0, lowest_level = 0, highest_level = 0;
  unsigned max_anisotropy = 0;
};

struct Texture {
  Geometry geometry{};
  bool layered = false;
  bool is_surface = false;
  TexelFormat format;
  std::vector<Image> levels;
  Sampler sampler;

  [[nodiscard]] bool gives_floats() const {
    return !format.is_integer() || sampler.normalized_values;
  }
};

/// Makes an object, which Memory::free destroys. Null if this machine has no memory for it.
Allocation* create_object(Memory& memory, Texture texture, LazyLocation where);

}  // namespace course::sim
