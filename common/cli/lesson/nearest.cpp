#include "cli/lesson/nearest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "support/text.hpp"

namespace course::cli {
namespace {

enum class Match { whole, part };

// Levenshtein's distance from `typed` to all of `name`, or to the part of it that fits best.
std::size_t edit_distance(std::string_view typed, std::string_view name, Match match) {
  std::vector<std::size_t> row(name.size() + 1);
  if (match == Match::whole) std::iota(row.begin(), row.end(), 0);
  for (const char letter : typed) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == name[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return match == Match::whole ? row.back() : std::ranges::min(row);
}

}  // namespace

std::string suggestion(std::string_view typed, const std::vector<std::string>& names) {
  constexpr std::size_t most_names = 3;
  const std::string wanted = support::replace_all(support::lowercase(typed), "_", "-");
  std::vector<std::tuple<std::size_t, std::size_t, std::string>> ranked;
  for (const std::string& name : names) {
    const std::size_t whole = edit_distance(wanted, name, Match::whole);
    // Too little was typed, as in "blur", or too much, as in "fast-box-blur".
    const bool is_inside = support::contains(wanted, name);
    ranked.emplace_back(is_inside ? 0 : edit_distance(wanted, name, Match::part), whole, name);
  }
  std::ranges::sort(ranked);
  std::vector<std::string> nearest;
  for (const auto& [distance, whole, name] : ranked) {
    const bool is_near = distance <= std::max(std::get<0>(ranked.front()), wanted.size() / 4);
    if (is_near && nearest.size() < most_names) nearest.push_back(name);
  }
  if (nearest.empty()) return {};
  return fmt::format("The nearest {} {}. ", nearest.size() == 1 ? "is" : "are",
                     support::listed(nearest));
}

}  // namespace course::cli
