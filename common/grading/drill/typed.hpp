/// @file
/// From an Element back to its C++ type. Slow to compile: for the harness alone.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <type_traits>
#include <variant>

#include "grading/drill/element.hpp"

namespace course::grading::drill {

/// Calls `visit` with a zero of the element's type.
template <typename Visitor>
decltype(auto) with_type(Element element, Visitor visit) {
  using Zero = std::variant<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                            std::uint32_t, std::int64_t, std::uint64_t, __half, __nv_bfloat16,
                            float, double>;
  // In the order of Element.
  static const Zero zeros[]{std::int8_t{},  std::uint8_t{},  std::int16_t{}, std::uint16_t{},
                            std::int32_t{}, std::uint32_t{}, std::int64_t{}, std::uint64_t{},
                            __half{},       __nv_bfloat16{}, float{},        double{}};
  return std::visit(visit, zeros[static_cast<int>(element)]);
}

}  // namespace course::grading::drill
