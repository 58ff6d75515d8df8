/// @file
/// What a drill's inputs hold, and what its outputs must. Both are functions of an element's index,
/// so one description serves for ten elements and for a sample of a thousand million.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

namespace course::grading::drill {

using Index = std::int64_t;

/// An input's element, before it is rounded to the input's type. It must depend on nothing but the
/// index and the seed. Those below may be combined in a lambda, which captures them by value.
using Values = std::function<double(Index)>;

/// Spread evenly over [low, high).
Values uniform(double low = -1, double high = 1);
/// Whole numbers from low to high, both included. As floats, small ones add up exactly.
Values whole_numbers(Index low, Index high);
/// Each of 0 to count - 1 once, in a scattered order.
Values permutation(Index count);

/// One element of an output. A plain number must be met exactly, once it is rounded to the type.
struct Expected {
  enum class Kind : std::uint8_t { number, anything, untouched };

  Expected(double exactly = 0) : value(exactly) {}
  Expected(double about, double give_or_take) : value(about), error(give_or_take) {}
  explicit Expected(Kind special) : kind(special) {}

  double value = 0;
  double error = 0;  ///< What is allowed besides the rounding to the output's type
  Kind kind = Kind::number;
};

inline const Expected anything(Expected::Kind::anything);
/// The answer must not write this element.
inline const Expected untouched(Expected::Kind::untouched);

/// Within `share` of the value, and `floor` more.
inline Expected roughly(double value, double share, double floor = 0) {
  return {value, share * std::abs(value) + floor};
}

/// Adds up terms, and allows what floats can lose if they are added in any order.
class Sum {
 public:
  Sum& operator+=(double term) {
    value_ += term;
    magnitudes_ += std::abs(term);
    ++terms_;
    return *this;
  }
  [[nodiscard]] double value() const { return value_; }
  /// A term passes through at most one rounding for each other term, and a few of its own.
  [[nodiscard]] double error() const { return (terms_ + 4) * 0x1p-24 * magnitudes_; }
  operator Expected() const { return {value_, error()}; }

 private:
  double value_ = 0, magnitudes_ = 0, terms_ = 0;
};

/// Gives one element of an output.
using Reference = std::function<Expected(Index)>;
/// Gives all of an output, where no element can be worked out alone: a sort or a scan, say.
using WholeReference = std::function<std::vector<Expected>()>;

/// For a matrix that is worked out a row at a time.
Reference by_rows(Index columns, std::function<std::vector<Expected>(Index row)> row_of);

}  // namespace course::grading::drill
