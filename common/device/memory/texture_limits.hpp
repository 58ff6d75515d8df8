/// \file
/// The largest arrays and textures, and how their memory must be aligned.
#pragma once

#include <array>

namespace course::device::texture_limits {

/// The width, the height, and the depth or the layers. An absent one is 0.
using Size = std::array<int, 3>;

inline constexpr Size line{131072}, plane{131072, 65536}, volume{16384, 16384, 16384},
    deep_volume{8192, 8192, 32768}, cube{32768, 32768, 6};
inline constexpr Size layered_line{32768, 0, 2048}, layered_plane{32768, 32768, 2048},
    layered_cube{32768, 32768, 2046};
inline constexpr Size mipmapped_line{32768}, mipmapped_plane{32768, 32768}, surface_line{32768},
    gathered_plane{32768, 32768};

/// Of a texture over pitched memory: its width, its height, and its pitch in bytes.
inline constexpr Size pitched{131072, 65000, 2097120};
inline constexpr int start_alignment = 512, pitch_alignment = 32;

}  // namespace course::device::texture_limits
