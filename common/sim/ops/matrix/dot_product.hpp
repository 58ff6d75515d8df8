/// @file
/// How the tensor cores of sm_90 add products to a sum, for eight sums at once.
#pragma once

#include "sim/ops/arithmetic/float_format.hpp"
#include "sim/ops/matrix/fragment.hpp"

namespace course::sim::matrix {

/// A row of D is computed in pieces of this many elements, as vector code.
inline constexpr unsigned piece = 8;

using Floats [[gnu::vector_size(4 * piece)]] = float;
using Ints [[gnu::vector_size(4 * piece)]] = s32;

inline constexpr int no_exponent = -1000;

/// Numbers as the hardware sees them: a subnormal is not normalized.
struct Split {
  Floats significands;  ///< Each is less than 2 in size, or else infinite or a NaN.
  Ints exponents;
};

/// How many fraction bits the terms of a sum keep, and how many a result in f32 does.
struct Precision {
  int of_terms = 0, of_result = 0;
};
inline constexpr Precision full_precision{25, 23};
/// That of wgmma on 8-bit floats.
inline constexpr Precision short_precision{13, 13};

const Format& format_of_element(Element element);

[[gnu::always_inline]] inline Ints greater_of(Ints a, Ints b) { return a > b ? a : b; }

/// The exponents must be those of normal floats.
[[gnu::always_inline]] inline Floats powers_of_two(Ints exponents) {
  return reinterpret_cast<Floats>((exponents + 127) << 23);
}

/// Bits above the format's width are ignored.
[[gnu::always_inline]] inline Split split(U32x8 bits, const Format& format) {
  const auto magnitude = reinterpret_cast<Ints>(bits & static_cast<u32>(format.nan()));
  const Ints field = magnitude >> format.fraction_bits;
  const Ints fraction = magnitude << (23 - format.fraction_bits) & 0x7fffff;
  const auto normal = reinterpret_cast<Floats>(fraction | s32{f32_format.one()});
  const auto special = reinterpret_cast<Floats>(fraction | s32{f32_format.infinity()});
  const Floats finite = field == 0 ? normal - 1 : normal;
  const Floats size = magnitude > static_cast<s32>(format.largest()) ? special : finite;
  return {(bits & static_cast<u32>(format.sign())) != 0 ? -size : size,
          magnitude == 0 ? no_exponent : greater_of(field, Ints{} + 1) - format.bias()};
}

/// One step of a dot product. The products are exact. They and the old sum are aligned to the
/// largest exponent among them and cut off, then added, and rounded once to the format `to`.
///
/// `a` holds a row of A, and `b` a piece of each row of B.
U32x8 accumulate(const Split* a, const Split* b, unsigned begin, unsigned end, const Split& old,
                 const Format& to, Precision precision);

}  // namespace course::sim::matrix
