/// \file
/// Reads and writes the elements of a view, whatever their type.
#pragma once

#include "cublas/compute/view.hpp"

#include <span>

namespace course::cublas {

/// These move `values.size()` elements of one column, from `row` down. `Value` is Number for a
/// complex view and double for any other. A real view can also be loaded as floats.
template <class Value>
void load(const View& view, Index row, Index column, std::span<Value> values);
template <class Value>
void store(const View& view, Index row, Index column, std::span<const Value> values);

Number load_scalar(cudaDataType type, const std::byte* from);
void store_scalar(cudaDataType type, std::byte* to, Number value);

/// A Number as a Value, which loses the imaginary part if that is double.
template <class Value>
Value as(Number number) {
  if constexpr (std::is_same_v<Value, Number>) {
    return number;
  } else {
    return number.real();
  }
}

}  // namespace course::cublas
