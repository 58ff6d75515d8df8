#include "grading/outputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "grading/buffers.hpp"
#include "grading/pictures.hpp"
#include "grading/session.hpp"

namespace course::grading {
namespace {

constexpr std::size_t rows_shown = 4;

bool within(long double actual, long double expected, Tolerance tolerance) {
  if (actual == expected) return true;
  return std::isfinite(expected) &&
         std::abs(actual - expected) <=
             tolerance.absolute + tolerance.relative * std::abs(expected);
}

std::string number_text(const Numbers& numbers, std::size_t index) {
  const long double value = numbers.at(index);
  if (numbers.whole) return fmt::format("{:.0f}", value);
  return numbers.size == sizeof(double) ? fmt::format("{}", static_cast<double>(value))
                                        : fmt::format("{}", static_cast<float>(value));
}

// Still our poison, or the NaN that the simulator puts in new device memory. In an integer the
// latter is -1, which an answer may well have written.
bool was_never_written(const Numbers& numbers, std::size_t index) {
  const std::span bytes(static_cast<const std::byte*>(numbers.address(index)), numbers.size);
  return is_poison(bytes.data(), bytes.size()) ||
         (!numbers.whole && std::ranges::count(bytes, std::byte{0xff}) == std::ssize(bytes));
}

// As PTX names it. Only the values of some bits tell the types of one size apart.
std::string type_name(const Numbers& numbers) {
  constexpr std::uint64_t all_ones = ~std::uint64_t{0}, one_as_bfloat16 = 0x3f80;
  if (numbers.whole)
    return fmt::format("{}{}", numbers.value_of(&all_ones) < 0 ? 's' : 'u', 8 * numbers.size);
  const bool is_bfloat16 = numbers.size == 2 && numbers.value_of(&one_as_bfloat16) == 1;
  return fmt::format("{}{}", is_bfloat16 ? "bf" : "f", 8 * numbers.size);
}

// The elements of one output that are not as expected, and what they have in common.
class Mismatches {
 public:
  Mismatches(const Numbers& actual, const Numbers& expected, Tolerance tolerance)
      : actual_(actual), expected_(expected), cells_(actual.count, Cell::right) {
    const Tolerance loose{std::max(1e-3, 10 * tolerance.relative), 10 * tolerance.absolute};
    for (std::size_t i = 0; i < actual.count; ++i) {
      const long double value = actual.at(i);
      if (within(value, expected.at(i), tolerance)) continue;
      const bool unwritten = was_never_written(actual, i);
      cells_[i] = unwritten ? Cell::unwritten : Cell::wrong;
      if (first_.size() < rows_shown) first_.push_back(i);
      ++count_;
      unwritten_ += unwritten ? 1 : 0;
      all_near_ = all_near_ && !actual.whole && within(value, expected.at(i), loose);
    }
  }

  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard]] std::size_t first() const { return first_.front(); }

  [[nodiscard]] std::string explain(const std::string& name, std::size_t columns) const {
    std::string text =
        fmt::format("{}: {}.\n  {:<20} {:>16} {:>16}", name, summary(), "", "expected", "actual");
    for (const std::size_t i : first_) {
      const std::string element = columns == 0
                                      ? fmt::format("{}[{}]", name, i)
                                      : fmt::format("row {}, column {}", i / columns, i % columns);
      text += fmt::format("\n  {:<20} {:>16} {:>16}", element, number_text(expected_, i),
                          cells_[i] == Cell::unwritten ? "never written" : number_text(actual_, i));
    }
    if (all_near_) {
      text +=
          "\nEvery wrong value is close to the right one. That points to rounding (a narrow "
          "type, a fast function, a long running sum) or to one small term, not to a wrong index.";
    }
    if (count_ < cells_.size()) {
      const std::size_t width = columns == 0 ? cells_.size() : columns;
      text += "\n\n" +
              draw_cells(cells_.size() / width, width, [this](std::size_t i) { return cells_[i]; });
    }
    return text;
  }

 private:
  [[nodiscard]] std::string summary() const {
    const bool only_unwritten = unwritten_ == count_;
    if (cells_.size() == 1) {
      return only_unwritten ? "its one element was never written" : "its one element is wrong";
    }
    const std::string share = fmt::format("{} of {} elements", count_, cells_.size());
    if (only_unwritten) return share + (count_ == 1 ? " was" : " were") + " never written";
    return share + (count_ == 1 ? " is" : " are") + " wrong" +
           (unwritten_ == 0 ? "" : fmt::format(", {} of them never written", unwritten_));
  }

  const Numbers& actual_;
  const Numbers& expected_;
  std::vector<Cell> cells_;
  std::vector<std::size_t> first_;
  std::size_t count_ = 0;
  std::size_t unwritten_ = 0;
  bool all_near_ = true;
};

}  // namespace

CloseTo& CloseTo::named(std::string name) {
  name_ = std::move(name);
  return *this;
}

CloseTo& CloseTo::with_columns(std::size_t columns) {
  columns_ = columns;
  return *this;
}

bool CloseTo::compare(const Numbers& actual) const {
  explanation_.clear();
  session::current().wrong_output.reset();
  if (actual.count != expected_.count) {
    explanation_ =
        fmt::format("{} has {} elements, but must have {}.", name_, actual.count, expected_.count);
  } else if (const Mismatches wrong(actual, expected_, tolerance_); !wrong.empty()) {
    explanation_ = wrong.explain(name_, columns_);
    session::current().wrong_output = {name_, type_name(actual),
                                       reinterpret_cast<std::uintptr_t>(actual.data), actual.count,
                                       wrong.first()};
  }
  session::current().mismatch = explanation_;
  return explanation_.empty();
}

}  // namespace course::grading
