#include "sim/ops/texture/taps.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "sim/ops/texture/cube.hpp"

namespace course::sim {
namespace {

using Integers = Lanes<std::int32_t>;

/// The part of a weight that a fraction takes, rounded with ties up.
std::int32_t share_of(std::int32_t weight, std::int32_t fraction) {
  return (weight * fraction + whole_weight / 2) >> weight_bits;
}

/// Divides each lane's weight between its two texels. A tie goes to the texel `favoured`.
void split_weights(const Integers& weights, const Integers& fractions, unsigned favoured,
                   Integers& first, Integers& second) {
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const std::int32_t weight = weights[lane], fraction = fractions[lane];
    const std::int32_t taken = favoured == 1 ? share_of(weight, fraction)
                                             : weight - share_of(weight, whole_weight - fraction);
    first[lane] = weight == Tap::unused ? weight : weight - taken;
    second[lane] = weight == Tap::unused || fraction == 0 ? Tap::unused : taken;
  }
}

/// Weights are divided along x and then along y. Ties go to the two ends of the diagonal.
void weigh_square(const Integers& weights, const Between& columns, const Between& rows,
                  Tap* square) {
  Integers left, right;
  split_weights(weights, columns.fraction, 1, left, right);
  split_weights(left, rows.fraction, 0, square[0].weights, square[2].weights);
  split_weights(right, rows.fraction, 1, square[1].weights, square[3].weights);
}

/// Finds the taps in one level, for all lanes whether they are active or not.
class LevelSampler {
 public:
  /// `slices` are the layers or the faces, for any texture but a volume.
  LevelSampler(const Texture& texture, const Image& image, const FetchOperands& operands,
               const Integers& slices, bool blends)
      : texture_(texture), image_(image), operands_(operands), slices_(slices), blends_(blends) {}

  void sample(const Integers& weights, Tap* taps) {
    if (blends_ && texture_.sampler.seamless) return seamless_pass(weights, taps);
    axis(0, image_.width).locate(operands_.x, blends_, columns_);
    axis(1, image_.height).locate(operands_.y, blends_, rows_);
    if (texture_.geometry != Geometry::volume) return pass(slices_, weights, taps);
    Between slices;
    axis(2, image_.depth).locate(operands_.z, blends_, slices);
    if (!blends_) return pass(slices.texels[0], weights, taps);
    Integers near, far;
    split_weights(weights, slices.fraction, 0, near, far);
    pass(slices.texels[0], near, taps);
    pass(slices.texels[1], far, taps + 4);
  }

 private:
  [[nodiscard]] Axis axis(unsigned index, std::uint32_t size) const {
    const Sampler& sampler = texture_.sampler;
    // A line is filtered as a plane of one row, whose y is 0. A line in a layer has no y at all.
    const bool is_absent = index == 1 && texture_.geometry == Geometry::line && texture_.layered;
    return {size, is_absent || sampler.seamless ? AddressMode::clamp : sampler.address_modes[index],
            sampler.normalized_coordinates, index == 2};
  }

  void address(const Integers& x, const Integers& y, const Integers& z, Tap& tap) const {
    const Address start = image_.address;
    const auto pitch = static_cast<std::uint32_t>(image_.pitch);
    const std::uint32_t height = image_.height, bytes = texture_.format.bytes();
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const std::uint32_t row = height * z[lane] + y[lane], in_row = bytes * x[lane];
      const Address texel = start + Address{row} * pitch + in_row;
      tap.addresses[lane] = (x[lane] | y[lane] | z[lane]) < 0 ? Tap::border : texel;
    }
  }

  void pass(const Integers& slices, const Integers& weights, Tap* taps) const {
    for (unsigned corner = 0; corner < (blends_ ? 4 : 1); ++corner)
      address(columns_.texels[corner % 2], rows_.texels[corner / 2], slices, taps[corner]);
    if (blends_) return weigh_square(weights, columns_, rows_, taps);
    taps->weights = weights;
  }

  void seamless_pass(const Integers& weights, Tap* square) {
    const auto size = static_cast<std::int32_t>(image_.width);
    axis(0, size).straddle(operands_.x, columns_);
    axis(1, size).straddle(operands_.y, rows_);
    weigh_square(weights, columns_, rows_, square);
    const auto is_outside = [&](std::int32_t texel) { return texel < 0 || texel >= size; };
    for (unsigned corner = 0; corner < 4; ++corner) {
      Integers x = columns_.texels[corner % 2], y = rows_.texels[corner / 2], z;
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        if (is_outside(x[lane]) && is_outside(y[lane])) share_corner(square, corner, lane);
        const auto face = static_cast<std::int32_t>(slices_[lane] % cube_faces);
        const OnFace<std::int32_t> texel = fold_over_edge({face, x[lane], y[lane]}, size);
        x[lane] = texel.x;
        y[lane] = texel.y;
        z[lane] = slices_[lane] - face + texel.face;
      }
      address(x, y, z, square[corner]);
    }
  }

  /// Only three texels meet at a corner of the cube, and they share the weight of the fourth.
  static void share_corner(Tap* square, unsigned corner, unsigned lane) {
    const std::int32_t weight = std::exchange(square[corner].weights[lane], Tap::unused);
    if (weight == Tap::unused) return;
    const std::int32_t third = (weight + 1) / 3;
    for (const unsigned step : {1, 2, 3}) {
      std::int32_t& other = square[corner ^ step].weights[lane];
      other = std::max(other, 0) + (step == 3 ? weight - 2 * third : third);
    }
  }

  const Texture& texture_;
  const Image& image_;
  const FetchOperands& operands_;
  const Integers& slices_;
  bool blends_;
  Between columns_, rows_;
};

/// The layer or the face of each lane. For a cube, x and y become coordinates on that face.
Integers choose_slices(const Texture& texture, FetchOperands& operands) {
  const std::uint32_t faces = texture.geometry == Geometry::cube ? cube_faces : 1;
  const std::uint32_t last_layer = texture.levels.front().depth / faces - 1;
  Integers slices;
  for (unsigned lane = 0; lane < warp_size; ++lane)
    slices[lane] = static_cast<std::int32_t>(std::min(operands.layer[lane], last_layer) * faces);
  for (unsigned lane = 0; faces != 1 && lane < warp_size; ++lane) {
    const auto [face, x, y] = project_on_cube(operands.x[lane], operands.y[lane], operands.z[lane]);
    slices[lane] += face;
    operands.x[lane] = x;
    operands.y[lane] = y;
  }
  return slices;
}

std::int32_t fixed_level(float level) {
  constexpr float far = 1024;
  return std::isnan(level) ? 0
                           : static_cast<std::int32_t>(std::clamp(level, -far, far) * whole_weight);
}

/// The mipmap level of a fetch, in 256ths.
std::int32_t level_of(const Texture& texture, TextureAccess access, float given) {
  const Sampler& sampler = texture.sampler;
  std::int32_t level = 0;
  if (access.level == TextureAccess::Level::given)
    level = fixed_level(given) + fixed_level(sampler.level_bias);
  level = std::min(std::max(level, fixed_level(sampler.lowest_level)),
                   fixed_level(sampler.highest_level));
  level = std::clamp(level, 0, static_cast<std::int32_t>(texture.levels.size() - 1) * whole_weight);
  return sampler.blends_levels ? level : (level + whole_weight / 2) & -whole_weight;
}

/// `taps.count` comes in as the number of taps in one level.
void sample_levels(const Texture& texture, TextureAccess access, const FetchOperands& operands,
                   const Integers& slices, LaneMask lanes, Taps& taps) {
  Integers levels, fractions, whole;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const std::int32_t level = level_of(texture, access, operands.level[lane]);
    levels[lane] = level / whole_weight;
    fractions[lane] = level % whole_weight;
    whole[lane] = whole_weight;
  }
  std::array<Integers, 2> weights;
  split_weights(whole, fractions, 1, weights[0], weights[1]);
  const unsigned in_level = taps.count, blended = texture.sampler.blends_levels ? 2 : 1;
  taps.count *= blended;
  std::fill_n(taps.taps.begin(), taps.count, Tap{});
  while (lanes != 0) {
    const std::int32_t level = levels[first_lane(lanes)];
    const LaneMask same = lanes & lanes_where([&](unsigned lane) { return levels[lane] == level; });
    lanes &= ~same;
    for (unsigned next = 0; next < blended; ++next) {
      const Image& image =
          texture.levels[std::min<std::size_t>(level + next, texture.levels.size() - 1)];
      std::array<Tap, max_taps / 2> found;
      LevelSampler(texture, image, operands, slices, taps.in_pass > 1)
          .sample(weights[next], found.data());
      for (unsigned index = 0; index < in_level; ++index) {
        Tap& tap = taps.taps[next * in_level + index];
        for_each_lane(same, [&](unsigned lane) {
          tap.addresses[lane] = found[index].addresses[lane];
          tap.weights[lane] = found[index].weights[lane];
        });
      }
    }
  }
}

void find_indexed_texels(const Texture& texture, const FetchOperands& operands,
                         const Integers& layers, Tap& tap) {
  const Image image = texture.levels.front();
  const std::uint32_t bytes = texture.format.bytes();
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const auto x = std::bit_cast<std::uint32_t>(operands.x[lane]),
               y = std::bit_cast<std::uint32_t>(operands.y[lane]),
               z = std::bit_cast<std::uint32_t>(operands.z[lane]) + layers[lane];
    tap.addresses[lane] =
        image.address + Address{image.height * z + y} * image.pitch + Address{bytes} * x;
    // Outside the texture the result is 0, and not the border's colour.
    const bool is_inside = (x < image.width) & (y < image.height) & (z < image.depth);
    tap.weights[lane] = is_inside ? whole_weight : Tap::unused;
  }
}

}  // namespace

void find_taps(const Texture& texture, TextureAccess access, FetchOperands& operands,
               LaneMask lanes, Taps& taps) {
  const Integers slices = choose_slices(texture, operands);
  if (access.kind == TextureAccess::Kind::by_index) {
    taps.count = taps.in_pass = 1;
    return find_indexed_texels(texture, operands, slices, taps.taps[0]);
  }
  const bool gathers = access.kind == TextureAccess::Kind::gather;
  const bool blends = gathers || texture.sampler.blends_texels;
  taps.in_pass = blends ? 4 : 1;
  taps.count = blends && texture.geometry == Geometry::volume ? 2 * taps.in_pass : taps.in_pass;
  if (!gathers && texture.levels.size() > 1)
    return sample_levels(texture, access, operands, slices, lanes, taps);

  Integers whole;
  whole.fill(whole_weight);
  LevelSampler(texture, texture.levels.front(), operands, slices, blends)
      .sample(whole, taps.taps.data());
  for (unsigned tap = 0; gathers && tap < taps.count; ++tap) taps.taps[tap].weights = whole;
}

}  // namespace course::sim
