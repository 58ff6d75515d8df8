#include "grading/drill/comparison.hpp"

#include <algorithm>

#include "grading/buffers.hpp"
#include "grading/check.hpp"
#include "grading/drill/typed.hpp"
#include "grading/outputs.hpp"

namespace course::grading::drill {
namespace {

bool is_number(const Expected& expected) { return expected.kind == Expected::Kind::number; }

// Sorts the numbers that the expected output starts with, and as many of the actual ones.
void put_in_order(const Format& format, std::byte* actual, std::vector<Expected>& expected) {
  const auto end = std::ranges::find_if_not(expected, is_number);
  std::ranges::sort(expected.begin(), end, {}, &Expected::value);
  std::vector<double> numbers(end - expected.begin());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = format.load(actual + i * format.bytes);
    if (std::isnan(numbers[i])) return;  // It has no place in an order, and is wrong anywhere.
  }
  std::ranges::sort(numbers);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    format.store(actual + i * format.bytes, numbers[i]);
  }
}

}  // namespace

bool meets(const Format& format, const std::byte* element, const Expected& expected) {
  if (expected.kind == Expected::Kind::anything) return true;
  if (expected.kind == Expected::Kind::untouched) return is_poison(element, format.bytes);
  const double actual = format.load(element);
  if (std::isnan(expected.value)) return std::isnan(actual) && !is_poison(element, format.bytes);
  if (actual == format.rounded(expected.value)) return true;
  if (expected.error == 0 || std::isinf(expected.value)) return false;
  const double rounding = format.roundoff * (std::abs(expected.value) + expected.error);
  return std::abs(actual - expected.value) <= expected.error + rounding + format.smallest;
}

void require_elements(const Array& array, std::span<std::byte> actual,
                      std::vector<Expected> expected) {
  const Format& format = format_of(array.element);
  if (array.layout.any_order) put_in_order(format, actual.data(), expected);
  const auto element = [&](std::size_t i) { return actual.data() + i * format.bytes; };
  const auto is_right = [&](std::size_t i) { return meets(format, element(i), expected[i]); };
  std::size_t first_wrong = 0;
  while (first_wrong < expected.size() && is_right(first_wrong)) ++first_wrong;
  if (first_wrong == expected.size()) return;
  REQUIRE_OR_SAY(is_number(expected[first_wrong]), "{}[{}] was written, and must be left alone.",
                 array.name, first_wrong);

  // EqualTo has one tolerance for all elements. So each right one becomes a zero on both sides.
  std::vector<double> shown(expected.size());
  for (std::size_t i = 0; i < shown.size(); ++i) {
    if (is_right(i) || !is_number(expected[i])) {
      format.store(element(i), 0);
    } else {
      shown[i] = format.rounded(expected[i].value);
    }
  }
  const bool is_single = format.bytes <= sizeof(float) && format.roundoff > 0;
  const std::vector<float> singles(shown.begin(), shown.end());  // These print with fewer digits.
  CloseTo matcher = is_single ? EqualTo(singles) : EqualTo(shown);
  matcher.named(array.layout.any_order ? "sorted " + array.name : array.name)
      .with_columns(array.layout.columns);
  REQUIRE(with_type(array.element, [&]<typename T>(T) {
    return matcher.match(std::span(reinterpret_cast<T*>(actual.data()), shown.size()));
  }));
}

}  // namespace course::grading::drill
