/// @file
/// How an instruction uses a texture or a surface, and the mistakes that only such a use can make.
#pragma once

#include <array>
#include <cstdint>

#include "sim/shadow/region.hpp"
#include "sim/texture.hpp"

namespace course::sim {

/// Instruction::options of tex, tld4, txq, suld, sust and suq.
struct TextureAccess {
  enum class Kind : std::uint8_t {
    sample,    ///< tex at floating-point coordinates.
    by_index,  ///< tex at integer coordinates, which uses no filter and no address mode.
    gather,
    texture_query,
    surface_read,
    surface_write,
    surface_query,
  };
  /// Where the mipmap level comes from.
  enum class Level : std::uint8_t { base, given, gradients };
  /// What an access outside a surface does.
  enum class Boundary : std::uint8_t { trap, clamp, zero };

  Kind kind{};
  Geometry geometry{};
  bool layered : 1 = false;
  bool wants_floats : 1 = false;
  Level level : 2 = Level::base;
  Boundary boundary : 2 = Boundary::trap;
  std::uint8_t component : 2 = 0;  ///< The channel of a gather, or the axis of a query.
  std::uint8_t bytes = 0;          ///< Of one thread's access to a surface.

  [[nodiscard]] bool is_for_surface() const { return kind >= Kind::surface_read; }
};

struct TextureMisuse {
  enum class Why : std::uint8_t {
    not_an_object,
    destroyed,
    wrong_geometry,
    wrong_type,
    outside,
    misaligned,
    stale,  ///< A fetch of bytes that the launch has written.
    // A GPU tolerates the rest, so they are notes.
    other_geometry,
    other_type,
    other_object,
    reread,  ///< As `stale`, through a surface.
  };
  Why why{};
  TextureAccess access;
  Address handle = 0;
  /// The object. For `stale` and `reread` it is the memory that holds the texels.
  const Allocation* allocation = nullptr;
  std::array<std::int32_t, 3> position{};  ///< In a surface: the byte, the row and the slice.
  std::uint32_t written_at = 0;            ///< The site of the write, for `stale` and `reread`.

  [[nodiscard]] bool is_tolerated() const { return why >= Why::other_geometry; }
};

}  // namespace course::sim
