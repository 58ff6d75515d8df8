#include "sim/ops/texture/taps.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "sim/ops/texture/cube.hpp"

namespace course::sim {
namespace {

/// The index of a texel that lies in the border.
constexpr std::int32_t in_border = -1;

/// Where a coordinate falls on one axis: between two texels, `fraction` of the way to the second.
struct Between {
  std::array<std::int32_t, 2> texels{};
  std::int32_t fraction = 0;
};

/// One axis of one level, with the sampler's rules for it.
class Axis {
 public:
  Axis(std::uint32_t texels, AddressMode mode, bool normalized)
      : size_(static_cast<std::int32_t>(texels)),
        mode_(normalized || mode == AddressMode::border ? mode : AddressMode::clamp),
        normalized_(normalized),
        steps_(1 << std::clamp(static_cast<int>(std::bit_width(texels - 1)) + weight_bits, 21, 23)),
        step_texels_(size_ / steps_) {}

  [[nodiscard]] std::int32_t nearest(float coordinate) const {
    return addressed(static_cast<std::int32_t>(std::floor(in_texels(coordinate))));
  }

  /// The address mode has not been applied to these texels.
  [[nodiscard]] Between around(float coordinate) const {
    // A texel's centre is half a texel from its start.
    const std::int32_t fixed =
        static_cast<std::int32_t>(std::floor(in_texels(coordinate) * whole_weight + 0.5)) -
        whole_weight / 2;
    const std::int32_t first = fixed >> weight_bits;
    return {{first, first + 1}, fixed & (whole_weight - 1)};
  }

  [[nodiscard]] Between between(float coordinate) const {
    const auto [texels, fraction] = around(coordinate);
    const bool is_clamped = mode_ == AddressMode::clamp && (texels[0] < 0 || texels[1] >= size_);
    return {{addressed(texels[0]), addressed(texels[1])}, is_clamped ? 0 : fraction};
  }

 private:
  [[nodiscard]] double in_texels(float coordinate) const {
    // A NaN and a subnormal count as 0.
    double value = std::abs(coordinate) >= std::numeric_limits<float>::min() ? coordinate : 0;
    if (mode_ == AddressMode::wrap || mode_ == AddressMode::mirror) {
      value = std::isinf(value) ? 0 : value;
      return (std::floor(value * steps_) - std::floor(value / 2) * 2 * steps_) * step_texels_;
    }
    if (normalized_) value = std::floor(value * steps_) * step_texels_;
    return std::min(std::max(value, -2.0), size_ + 2.0);
  }

  [[nodiscard]] std::int32_t addressed(std::int32_t index) const {
    if (index >= 0 && index < size_) return index;
    if (mode_ == AddressMode::clamp) return index < 0 ? 0 : size_ - 1;
    if (mode_ == AddressMode::border) return in_border;
    index = (index + 2 * size_) % (2 * size_);
    if (index < size_) return index;
    return mode_ == AddressMode::wrap ? index - size_ : 2 * size_ - 1 - index;
  }

  std::int32_t size_;
  AddressMode mode_;
  bool normalized_;
  double steps_;  ///< A normalized coordinate is rounded down to a multiple of 1 over this.
  double step_texels_;
};

/// Divides a weight in two: the part that stays, and the part that `fraction` takes.
std::array<std::int32_t, 2> split_weight(std::int32_t weight, std::int32_t fraction) {
  const std::int32_t taken = (weight * fraction + whole_weight / 2) >> weight_bits;
  return {weight - taken, taken};
}

/// A weight is divided along x and then along y. Ties go to the two ends of the diagonal.
std::array<std::int32_t, 4> square_weights(std::int32_t weight, std::int32_t x, std::int32_t y) {
  const auto [left, right] = split_weight(weight, x);
  const auto [lower_left, upper_left] = split_weight(left, whole_weight - y);
  const auto [upper_right, lower_right] = split_weight(right, y);
  return {upper_left, upper_right, lower_left, lower_right};
}

Address texel_address(const Image& image, std::uint32_t bytes, std::int32_t x, std::int32_t y,
                      std::int32_t z) {
  if ((x | y | z) < 0) return Tap::border;
  return image.address + (Address{image.height} * z + y) * image.pitch + Address{bytes} * x;
}

/// Finds the taps in one level.
class LevelSampler {
 public:
  LevelSampler(const Texture& texture, const Image& image, bool blends)
      : texture_(texture),
        image_(image),
        bytes_(texture.format.bytes()),
        blends_(blends),
        x_(axis(0, image.width)),
        y_(axis(1, image.height)),
        z_(axis(2, image.depth)) {}

  /// Fills in one lane of the level's taps, which start at `taps`.
  [[gnu::always_inline]] void sample(const FetchOperands& operands, unsigned lane,
                                     std::int32_t weight, Tap* taps) const {
    float x = std::bit_cast<float>(operands.x[lane]), y = std::bit_cast<float>(operands.y[lane]);
    const float z = std::bit_cast<float>(operands.z[lane]);
    if (texture_.geometry == Geometry::volume) {
      if (!blends_) return pass(x, y, z_.nearest(z), weight, lane, taps);
      const Between slices = z_.between(z);
      const auto weights = split_weight(weight, slices.fraction);
      pass(x, y, slices.texels[0], weights[0], lane, taps);
      return pass(x, y, slices.texels[1], weights[1], lane, taps + 4);
    }
    if (texture_.geometry != Geometry::cube) {
      const std::uint32_t layer = std::min(operands.layer[lane], image_.depth - 1);
      return pass(x, y, static_cast<std::int32_t>(layer), weight, lane, taps);
    }
    const auto first_face = static_cast<std::int32_t>(
        std::min(operands.layer[lane], image_.depth / cube_faces - 1) * cube_faces);
    const OnFace<float> point = project_on_cube(x, y, z);
    if (blends_ && texture_.sampler.seamless)
      return seamless_pass(point, first_face, weight, lane, taps);
    pass(point.x, point.y, first_face + point.face, weight, lane, taps);
  }

 private:
  [[nodiscard]] Axis axis(unsigned index, std::uint32_t size) const {
    const Sampler& sampler = texture_.sampler;
    // A line is filtered as a plane of one row, whose y is 0. A line in a layer has no y at all.
    const bool is_absent = index == 1 && texture_.geometry == Geometry::line && texture_.layered;
    return {size, is_absent || sampler.seamless ? AddressMode::clamp : sampler.address_modes[index],
            sampler.normalized_coordinates};
  }

  [[gnu::always_inline]] void pass(float x, float y, std::int32_t slice, std::int32_t weight,
                                   unsigned lane, Tap* taps) const {
    if (!blends_) {
      taps->addresses[lane] = texel_address(image_, bytes_, x_.nearest(x), y_.nearest(y), slice);
      taps->weights[lane] = weight;
      return;
    }
    const Between columns = x_.between(x), rows = y_.between(y);
    const auto weights = square_weights(weight, columns.fraction, rows.fraction);
    for (unsigned corner = 0; corner < 4; ++corner) {
      taps[corner].addresses[lane] =
          texel_address(image_, bytes_, columns.texels[corner % 2], rows.texels[corner / 2], slice);
      taps[corner].weights[lane] = weights[corner];
    }
  }

  void seamless_pass(OnFace<float> point, std::int32_t first_face, std::int32_t weight,
                     unsigned lane, Tap* taps) const {
    const auto size = static_cast<std::int32_t>(image_.width);
    const Between columns = x_.around(point.x), rows = y_.around(point.y);
    auto weights = square_weights(weight, columns.fraction, rows.fraction);
    for (unsigned corner = 0; corner < 4; ++corner) {
      const OnFace<std::int32_t> wanted{point.face, columns.texels[corner % 2],
                                        rows.texels[corner / 2]};
      const auto [face, x, y] = fold_over_edge(wanted, size);
      taps[corner].addresses[lane] = texel_address(image_, bytes_, x, y, first_face + face);
      if ((wanted.x >= 0 && wanted.x < size) || (wanted.y >= 0 && wanted.y < size)) continue;
      // Only three texels meet at a corner of the cube, and they share the weight of the fourth.
      const std::int32_t third = (weights[corner] + 1) / 3;
      weights[corner ^ 1] += third;
      weights[corner ^ 2] += third;
      weights[corner ^ 3] += weights[corner] - 2 * third;
      weights[corner] = 0;
    }
    for (unsigned corner = 0; corner < 4; ++corner) taps[corner].weights[lane] = weights[corner];
  }

  const Texture& texture_;
  const Image& image_;
  std::uint32_t bytes_;
  bool blends_;
  Axis x_, y_, z_;
};

std::int32_t fixed_level(float level) {
  constexpr float far = 1024;
  return std::isnan(level) ? 0
                           : static_cast<std::int32_t>(std::clamp(level, -far, far) * whole_weight);
}

/// The mipmap level of a fetch, in 256ths.
std::int32_t level_of(const Texture& texture, TextureAccess access, std::uint32_t operand) {
  const Sampler& sampler = texture.sampler;
  std::int32_t level = 0;
  if (access.level == TextureAccess::Level::given)
    level = fixed_level(std::bit_cast<float>(operand)) + fixed_level(sampler.level_bias);
  level = std::min(std::max(level, fixed_level(sampler.lowest_level)),
                   fixed_level(sampler.highest_level));
  return std::clamp(level, 0, static_cast<std::int32_t>(texture.levels.size() - 1) * whole_weight);
}

void find_indexed_texels(const Texture& texture, const FetchOperands& operands, Tap& tap) {
  const Image& image = texture.levels.front();
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const std::uint32_t x = operands.x[lane], y = operands.y[lane],
                        z = operands.z[lane] + std::min(operands.layer[lane], image.depth - 1);
    tap.addresses[lane] = image.address + (Address{image.height} * z + y) * image.pitch +
                          Address{texture.format.bytes()} * x;
    // Outside the texture the result is 0, and not the border's colour.
    tap.weights[lane] = x < image.width && y < image.height && z < image.depth ? whole_weight : 0;
  }
}

}  // namespace

void find_taps(const Texture& texture, TextureAccess access, const FetchOperands& operands,
               LaneMask lanes, Taps& taps) {
  if (access.kind == TextureAccess::Kind::by_index) {
    taps.count = taps.in_pass = 1;
    return find_indexed_texels(texture, operands, taps.taps[0]);
  }
  const bool gathers = access.kind == TextureAccess::Kind::gather;
  const bool blends = gathers || texture.sampler.blends_texels;
  taps.in_pass = blends ? 4 : 1;
  const unsigned in_level = taps.count =
      blends && texture.geometry == Geometry::volume ? 8 : taps.in_pass;
  Tap* const first = taps.taps.data();
  if (gathers || texture.levels.size() == 1) {
    const LevelSampler sampler(texture, texture.levels.front(), blends);
    for_each_lane(lanes,
                  [&](unsigned lane) { sampler.sample(operands, lane, whole_weight, first); });
    for (unsigned tap = 0; gathers && tap < taps.count; ++tap)
      first[tap].weights.fill(whole_weight);
    return;
  }

  const unsigned levels = texture.sampler.blends_levels ? 2 : 1;
  taps.count *= levels;
  for_each_lane(lanes, [&](unsigned lane) {
    std::int32_t level = level_of(texture, access, operands.level[lane]);
    if (levels == 1) level = (level + whole_weight / 2) & -whole_weight;
    const auto weights = split_weight(whole_weight, level % whole_weight);
    for (unsigned next = 0; next < levels; ++next) {
      const std::size_t index =
          std::min<std::size_t>(level / whole_weight + next, texture.levels.size() - 1);
      LevelSampler(texture, texture.levels[index], blends)
          .sample(operands, lane, weights[next], first + next * in_level);
    }
  });
}

}  // namespace course::sim
