#include "sim/ops/texture/cube.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace course::sim {
namespace {

/// The face that a direction points at, and its other two components. Ties go to z, then to y.
template <class T>
OnFace<T> choose_face(T x, T y, T z) {
  if (std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y))
    return z < 0 ? OnFace<T>{5, -x, -y} : OnFace<T>{4, x, -y};
  if (std::abs(y) >= std::abs(x)) return y < 0 ? OnFace<T>{3, x, -z} : OnFace<T>{2, x, z};
  return x < 0 ? OnFace<T>{1, z, -y} : OnFace<T>{0, -z, -y};
}

}  // namespace

OnFace<float> project_on_cube(float x, float y, float z) {
  // ptxas scales the direction with ordinary instructions, before the texture unit gets it.
  const float scale = 1 / std::fmax(std::fmax(std::abs(x), std::abs(y)), std::abs(z));
  const auto scaled = [&](float value) { return std::isnormal(value * scale) ? value * scale : 0; };
  const OnFace<float> point = choose_face(scaled(x), scaled(y), scaled(z));
  // Rounding down to a step that a float can hold keeps the sum exact.
  const auto normalized = [](float value) { return std::floor(value * 0x1p22F) * 0x1p-23F + 0.5F; };
  return {point.face, normalized(point.x), normalized(point.y)};
}

OnFace<std::int32_t> fold_over_edge(OnFace<std::int32_t> texel, std::int32_t face_size) {
  // The direction of the texel's centre, in half texels.
  const std::int32_t n = face_size, s = 2 * texel.x + 1 - n, t = 2 * texel.y + 1 - n;
  const std::array<std::int32_t, 3> directions[] = {{n, -t, -s}, {-n, -t, s}, {s, n, t},
                                                    {s, -n, -t}, {s, -t, n},  {-s, -t, -n}};
  const auto [x, y, z] = directions[texel.face];
  const OnFace<std::int32_t> folded = choose_face(x, y, z);
  const auto index = [&](std::int32_t halves) { return std::clamp((halves + n) / 2, 0, n - 1); };
  return {folded.face, index(folded.x), index(folded.y)};
}

}  // namespace course::sim
