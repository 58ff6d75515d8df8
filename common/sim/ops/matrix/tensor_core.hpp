/// @file
/// D = A * B + C on the bits of whole matrices, rounded as the tensor cores of sm_90 round.
#pragma once

#include <array>

#include "sim/ops/arithmetic/float_format.hpp"
#include "sim/ops/matrix/fragment.hpp"

namespace course::sim::matrix {

struct alignas(4) Product {
  u8 shape = 0;
  Element a : 4 = Element::f16, b : 4 = Element::f16, c : 4 = Element::f16, d : 4 = Element::f16;
  Rounding rounding : 3 = Rounding::nearest_even;  ///< Of f64.
  bool saturates : 1 = false;
  bool exclusive_or : 1 = false;  ///< Single bits are combined with xor, and not with and.
  bool a_by_columns : 1 = false, b_by_rows : 1 = false;
};

/// Elements row by row, each in the low bits of a word.
struct Matrices {
  std::array<u64, 16 * 256> a;  ///< m by k
  std::array<u64, 8 * 256> b;   ///< n by k
  std::array<u64, 256> c;       ///< m by n; becomes D
};

void multiply(Matrices& matrices, Product how);

/// A row of A or a column of B of a wgmma, whose depth is 32 bytes in every type.
using Line = std::array<std::byte, 32>;

/// One warp's quarter of a wgmma.
struct WideMatrices {
  static constexpr unsigned m = 16, max_n = 256;
  unsigned n = 0;
  std::array<Line, m> a;
  std::array<Line, max_n> b;
  std::array<std::array<u32, max_n>, m> c;  ///< Becomes D
};

/// It goes by the types in `how`, and by whether it saturates.
void multiply(WideMatrices& matrices, Product how);

}  // namespace course::sim::matrix
