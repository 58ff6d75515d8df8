// The texels and the coordinates of fetches.cu, by the names that its cases give them. The order in
// which they draw random numbers is part of the recording.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string>

struct Point {
  float x, y, z, level;
  int layer;
};

struct Texel {
  int level, x, y, z, channel;
};

class Seeded {
 public:
  explicit Seeded(std::uint64_t seed) : state_(seed) {}

  std::uint32_t texel(const std::string& style, const Texel& at, int bits) {
    if (style == "random") return next();
    if (style == "extremes") return next() % 16 != 0 ? next() : (1U << (bits - 1)) - next() % 2;
    if (style == "special") return special_float(bits);
    if (style == "numbered") return bits_of(at.channel * 10000 + at.y * 100 + at.x + 1);
    const int along = at.x + at.y + at.z;
    const int ramp[] = {along + 1, along % 2, 1, along == 0},
              position[] = {at.x, at.y, at.z, at.level};
    if (style == "ramp") return bits_of(ramp[at.channel]);
    if (style == "position") return bits_of(position[at.channel] + 1);
    return random_float(style, bits);
  }

  /// `size` is that of the texture's longest axis.
  Point point(const std::string& style, int index, int size, bool normalized) {
    if (style == "edges") {
      const float x = near_edge(index, size, normalized);
      return {x, x, x};
    }
    if (style == "edges2" || style == "edges3") {
      const auto other = [&](int texels) {
        return near_edge(32 + next() % 99, texels, normalized);
      };
      return {near_edge(index, size, normalized), other(7), style == "edges3" ? other(5) : 0};
    }
    if (style == "grid") return {on_grid(size), on_grid(size), on_grid(size)};
    if (style == "border") {
      if (index < 2) return {index == 0 ? -5 : 0.5F, 0.5F};
      return {on_grid(4) - 1, on_grid(4) - 1};
    }
    if (style == "directions") {
      const auto step = [&](int every) { return index / every % 5 * 0.5F - 1; };
      if (index < 125) return {step(1), step(5), step(25)};
      if (index < 157) return {specials[index - 125], 0.3F, -0.2F};
      return {uniform(-3, 3), uniform(-3, 3), uniform(-3, 3)};
    }
    if (style == "levels") {
      const float level = index < 32       ? specials[index]
                          : index % 2 != 0 ? uniform(-1, 6)
                                           : near_level();
      return {uniform(0, 1), uniform(0, 1), 0, level};
    }
    if (style == "trilinear")
      return {fraction(1024), fraction(1024), fraction(1024), 2 * fraction(512)};
    if (style == "anywhere")
      return {uniform(-1, 1), uniform(-1, 1), uniform(-1, 1), uniform(0, 4), int(next() % 2)};
    if (style == "inside") return {uniform(0, size), uniform(0, size)};
    if (style == "unit") return {uniform(0, 1)};
    if (style == "indices") return {index % 9 - 2.0F, index / 9 - 1.0F};
    if (style == "layers") {
      constexpr int layers[] = {0, 1, 2, 3, 100, -1, -5, 65536, 65537, 1 << 30};
      return {1.5F, 1.2F, 0.1F, 0, layers[index]};
    }
    constexpr Point few[] = {
        {2.5F, 1.5F, 1.5F, 1, 1}, {2.5F, 0.5F, 0.5F}, {9.5F, 0.5F, 0.5F}, {2.5F}};
    return few[index];
  }

 private:
  static constexpr float specials[] = {
      0.F,       -0.F,    NAN,      -NAN,       INFINITY,    -INFINITY,   1e30F,      -1e30F,
      1e-40F,    -1e-40F, 1e-20F,   -1e-20F,    -1e-7F,      1.F,         -1.F,       2.F,
      3e9F,      -3e9F,   70000.3F, -70000.3F,  8388607.5F,  -8388607.5F, 16777218.F, 1000.37F,
      -1000.37F, .5F,     -.5F,     .99999994F, -.99999994F, 300000.7F,   33.3F,      -33.3F};

  static std::uint32_t bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }
  static float nudged(float value, std::uint32_t places) {
    return std::bit_cast<float>(bits_of(value) + places);
  }

  std::uint32_t next() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return state_ >> 32;
  }
  float uniform(double low, double high) { return low + (high - low) * (next() / 0x1p32); }
  float fraction(unsigned steps) { return next() % steps / float(steps); }

  /// A whole number of 256ths past the centre of a texel.
  float on_grid(int size) {
    const std::uint32_t steps = next() % ((size - 1) * 256);
    return 0.5F + (next() % 8 == 0 ? steps & ~255U : steps) / 256.F;
  }

  /// Mostly within a few last places of where the texel, or its weight, changes.
  float near_edge(int index, int size, bool normalized) {
    if (index < 32) return specials[index];
    const double scale = normalized ? 1.0 / size : 1;
    const double low = index % 8 < 4 ? 0 : -2 * size, high = index % 8 < 4 ? size : 3 * size;
    if (index % 4 == 0) return uniform(low - 1, high + 1) * scale;
    double texels = std::floor(uniform(low - 1, high + 2));
    if (index % 4 >= 2) texels += (next() % 256 + 0.5) / 256;
    if (texels == 0) return uniform(-1e-6, 1e-6);
    return nudged(texels * scale, index % 4 == 3 ? next() % 65 - 32 : next() % 7 - 3);
  }

  float near_level() {
    const float level = (1 + next() % 2048) / 512.F;
    return nudged(level, next() % 3 - 1);
  }

  /// The styles differ in their signs, and in how far apart their exponents are.
  std::uint32_t random_float(const std::string& style, int bits) {
    const bool half = bits == 16;
    const int fraction_bits = half ? 10 : 23;
    const std::uint32_t fraction = next() % (1U << fraction_bits), sign = next() & 1U << (bits - 1);
    if (style == "level") return (half ? 15 : 127) << fraction_bits | fraction;
    const std::uint32_t exponent = style == "tiny"   ? next() % (half ? 3 : 4)
                                   : style == "wide" ? (half ? next() % 31 : 100 + next() % 40)
                                                     : (half ? 12 + next() % 4 : 120 + next() % 8);
    return (style == "positive" ? 0 : sign) | exponent << fraction_bits | fraction;
  }

  std::uint32_t special_float(int bits) {
    constexpr std::uint32_t halves[] = {0,      0x8000, 0x7c00, 0xfc00, 0x7e01, 0x7c01,
                                        0x7bff, 1,      0x3c00, 0x8000, 0,      0xbc00,
                                        0x7bff, 0x400,  0x3555, 0xfe55};
    constexpr std::uint32_t floats[] = {0,          0x80000000, 0x7f800000, 0xff800000,
                                        0x7fc00001, 0x7f800001, 0x7f7fffff, 1,
                                        0x3f800000, 0x80000000, 0,          0xbf800000,
                                        0x7f7fffff, 0x800000,   0x3eaaaaab, 0xffc05555};
    random_float("level", bits);
    return (bits == 16 ? halves : floats)[next() % 16];
  }

  std::uint64_t state_;
};
