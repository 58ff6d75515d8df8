/// @file
/// The geometry of a cubemap, whose faces are +x, -x, +y, -y, +z and -z in that order.
#pragma once

#include <cstdint>

namespace course::sim {

template <class T>
struct OnFace {
  std::int32_t face = 0;
  T x{}, y{};
};

/// Where a direction meets the cube, in normalized coordinates.
OnFace<float> project_on_cube(float x, float y, float z);

/// A texel that is one step over the edge of its face is the nearest texel of the next face.
OnFace<std::int32_t> fold_over_edge(OnFace<std::int32_t> texel, std::int32_t face_size);

}  // namespace course::sim
