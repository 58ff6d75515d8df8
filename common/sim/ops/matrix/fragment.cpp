#include "sim/ops/matrix/fragment.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <string>

namespace course::sim::matrix {
namespace {

constexpr std::array<Dimensions, 15> shapes{{
    {8, 8, 4},
    {8, 8, 16},
    {8, 8, 32},
    {8, 8, 128},
    {16, 8, 4},
    {16, 8, 8},
    {16, 8, 16},
    {16, 8, 32},
    {16, 8, 64},
    {16, 8, 128},
    {16, 8, 256},
    {16, 16, 8},
    {16, 16, 16},
    {32, 8, 16},
    {8, 32, 16},
}};

}  // namespace

std::optional<Element> take_element(Decoder& decoder) {
  const auto index = decoder.take_one_of(
      {"f16", "bf16", "tf32", "f32", "f64", "e4m3", "e5m2", "s32", "s8", "u8", "s4", "u4", "b1"});
  return index ? std::optional{static_cast<Element>(*index)} : std::nullopt;
}

unsigned bits_of(Element element) {
  constexpr std::array<u8, 13> bits{16, 16, 32, 32, 64, 8, 8, 32, 8, 8, 4, 4, 1};
  return bits[static_cast<unsigned>(element)];
}

unsigned take_shape(Decoder& decoder) {
  for (unsigned index = 0; index < shapes.size(); ++index) {
    const auto [m, n, k] = shapes[index];
    if (decoder.take('m' + std::to_string(m) + 'n' + std::to_string(n) + 'k' + std::to_string(k)))
      return index;
  }
  decoder.unsupported();
}

Dimensions dimensions(unsigned shape) { return shapes[shape]; }

Fragment::Fragment(Role role, Dimensions shape, Element type)
    : element(type),
      bits(bits_of(type)),
      rows(role == Role::b ? shape.n : shape.m),
      columns(role == Role::c ? shape.n : shape.k),
      run(role == Role::c ? 2 : per_register()),
      stacked(role == Role::b ? 1 : std::min(rows / 8, 2U)) {
  // The hardware has no wide product, so it computes the transpose of a tall one.
  if (shape.n == 32) {
    stacked = role == Role::a ? 1 : 2;
    transposed = role == Role::c;
  }
}

Position Fragment::origin(unsigned tile) const {
  // Every size is a power of two, and divisions would take much of the time of an mma.
  const auto divided = [](unsigned count, unsigned by) { return count >> std::countr_zero(by); };
  const unsigned across = divided(transposed ? rows : columns, 4 * run);
  const unsigned stack = divided(tile, stacked);
  const unsigned row = 8 * ((tile & (stacked - 1)) + divided(stack, across) * stacked);
  const unsigned column = 4 * run * (stack & (across - 1));
  return transposed ? Position{column, row} : Position{row, column};
}

std::vector<Slot> fragment_sources(Decoder& decoder, std::size_t index, const Fragment& fragment) {
  std::vector<Slot> slots = decoder.sources(index, fragment.register_type());
  if (fragment.columns < 4 * fragment.run || slots.size() < fragment.registers())
    decoder.unsupported();
  slots.resize(fragment.registers());
  return slots;
}

Slot take_whole_warp(Decoder& decoder) {
  decoder.take("sync");
  decoder.take("aligned");
  return decoder.constant(all_lanes, Type::b32);
}

}  // namespace course::sim::matrix
