/// @file
/// Which lane and register hold each element of a matrix that a warp shares.
#pragma once

#include <optional>
#include <vector>

#include "sim/ops/arithmetic/lanewise.hpp"

namespace course::sim::matrix {

using namespace arithmetic;

enum class Element : u8 { f16, bf16, tf32, f32, f64, e4m3, e5m2, s32, s8, u8, s4, u4, b1 };

/// Takes the first remaining modifier that names one.
std::optional<Element> take_element(Decoder& decoder);
unsigned bits_of(Element element);

/// D = A * B + C, where A is m by k.
struct Dimensions {
  unsigned m = 0, n = 0, k = 0;
};

/// Takes a modifier such as m16n8k8, and gives its number for dimensions().
unsigned take_shape(Decoder& decoder);
Dimensions dimensions(unsigned shape);

enum class Role : u8 { a, b, c };

struct Position {
  unsigned row = 0, column = 0;
};

/// A matrix is cut into tiles of 8 rows. In each, four lanes share a row, and each of them holds
/// `run` adjacent elements. B is described as its transpose, n by k, since that is how it is held.
///
/// The PTX manual fixes this for mma. For wmma it is unspecified, and this is what sm_90 does.
struct Fragment {
  Fragment(Role role, Dimensions shape, Element type);

  /// The position of the first element of a tile.
  [[nodiscard]] Position origin(unsigned tile) const;
  /// The position of a lane's element, whose `index` counts through all the lane's registers.
  [[nodiscard]] Position position(unsigned lane, unsigned index) const {
    const Position start = origin(index / run);
    const Position within{lane / 4, lane % 4 * run + index % run};
    return transposed ? Position{start.row + within.column, start.column + within.row}
                      : Position{start.row + within.row, start.column + within.column};
  }

  [[nodiscard]] unsigned per_lane() const { return rows * columns / warp_size; }
  [[nodiscard]] unsigned per_register() const { return bits < 32 ? 32 / bits : 1; }
  [[nodiscard]] unsigned registers() const { return per_lane() / per_register(); }
  [[nodiscard]] Type register_type() const { return bits == 64 ? Type::b64 : Type::b32; }

  Element element;
  unsigned bits, rows, columns, run;
  unsigned stacked;         ///< How many tiles follow each other downwards before the next column.
  bool transposed = false;  ///< Rows and columns change places in all of the above.
};

/// The registers of a fragment, without the copies that pad some fragments of wmma.
std::vector<Slot> fragment_sources(Decoder& decoder, std::size_t index, const Fragment& fragment);

/// Takes .sync.aligned, and gives the lanes that must execute the instruction together: all.
Slot take_whole_warp(Decoder& decoder);

/// Also wmma.mma.
void decode_mma(Decoder& decoder);

}  // namespace course::sim::matrix
