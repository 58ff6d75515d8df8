#include "grading/drill/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "support/text.hpp"

namespace course::grading::drill {

double Array::bytes() const { return static_cast<double>(count * format_of(element).bytes); }

double Array::at(Index index) const {
  if (index < 0 || index >= count || !is_given()) {
    throw std::logic_error(fmt::format("the drill's reference reads {}[{}]", name, index));
  }
  return held.empty() ? format_of(element).rounded(values(index)) : held[index];
}

Problem::Problem(std::vector<std::string> parameters, Case sizes)
    : parameters_(std::move(parameters)), sizes_(std::move(sizes)) {
  if (parameters_.size() != sizes_.size()) {
    throw std::logic_error("each case of the drill needs " + support::listed(parameters_));
  }
}

int Problem::operator[](std::string_view parameter) const {
  const auto found = std::ranges::find(parameters_, parameter);
  if (found == parameters_.end()) {
    throw std::logic_error(fmt::format("the drill has no parameter `{}`", parameter));
  }
  return sizes_[found - parameters_.begin()];
}

std::string Problem::name() const {
  std::vector<std::string> parts;
  for (const std::string& parameter : parameters_) {
    parts.push_back(fmt::format("{} = {}", parameter, (*this)[parameter]));
  }
  return support::join(parts, ", ");
}

double Problem::data_bytes() const {
  double bytes = 0;
  for (const Array& array : arrays) {
    if (array.is_given()) bytes += array.bytes();
    if (array.is_result()) bytes += array.bytes();
  }
  return bytes;
}

Array& Problem::add(Array array) { return arrays.emplace_back(std::move(array)); }

}  // namespace course::grading::drill
