#include "grading/drill/values.hpp"

#include <numeric>
#include <utility>

#include "grading/buffers.hpp"

namespace course::grading::drill {

Values uniform(double low, double high) {
  return [=, sequence = random_bits()](Index index) {
    return low +
           (high - low) * static_cast<double>(random_bits_at(sequence, index) >> 40) * 0x1p-24;
  };
}

Values whole_numbers(Index low, Index high) {
  const auto choices = static_cast<std::uint64_t>(high - low) + 1;
  return [=, sequence = random_bits()](Index index) {
    return static_cast<double>(low + static_cast<Index>(random_bits_at(sequence, index) % choices));
  };
}

// Steps of a fixed length visit every place once if that length has no factor in common with the
// count. A length near the golden section keeps successive places far apart.
Values permutation(Index count) {
  Index step = static_cast<Index>(0.618 * static_cast<double>(count)) + Index(random_bits() % 8);
  while (std::gcd(step, count) > 1) ++step;
  const auto start = static_cast<Index>(random_bits() >> 34);
  return [=](Index index) { return static_cast<double>((start + index * step) % count); };
}

Reference by_rows(Index columns, std::function<std::vector<Expected>(Index)> row_of) {
  return [columns, work_out = std::move(row_of), kept_row = Index{-1},
          kept = std::vector<Expected>()](Index index) mutable {
    if (std::exchange(kept_row, index / columns) != index / columns) kept = work_out(kept_row);
    return kept.at(index % columns);
  };
}

}  // namespace course::grading::drill
