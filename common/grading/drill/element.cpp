#include "grading/drill/element.hpp"

#include <limits>

#include "grading/drill/typed.hpp"

namespace course::grading::drill {
namespace {

template <typename T>
constexpr Format format_for() {
  using Number = std::conditional_t<std::is_arithmetic_v<T>, T, float>;
  using Source = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;
  Format format{
      .bytes = sizeof(T),
      .load = [](const void* element) -> double {
        return static_cast<Number>(*static_cast<const T*>(element));
      },
      .store = [](void* element, double value) { *static_cast<T*>(element) = T(Source(value)); }};
  if constexpr (std::is_same_v<T, __half>) {
    format.roundoff = 0x1p-11;
    format.smallest = 0x1p-25;
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    format.roundoff = 0x1p-8;
    format.smallest = std::numeric_limits<float>::min();
  } else if constexpr (std::is_floating_point_v<T>) {
    format.roundoff = std::numeric_limits<T>::epsilon() / 2;
    format.smallest = std::numeric_limits<T>::min();
  }
  return format;
}

}  // namespace

double Format::rounded(double value) const {
  alignas(double) std::byte element[sizeof(double)];
  store(element, value);
  return load(element);
}

const Format& format_of(Element element) {
  return with_type(element, []<typename T>(T) -> const Format& {
    static constexpr Format format = format_for<T>();
    return format;
  });
}

}  // namespace course::grading::drill
