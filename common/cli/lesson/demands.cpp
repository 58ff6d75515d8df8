#include "cli/lesson/demands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "support/files.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

constexpr int minutes_per_hour = 60;

std::string_view paragraph_after(std::string_view markdown, std::string_view label) {
  const std::string_view rest = support::after(markdown, label);
  return rest.substr(0, rest.find("\n\n"));
}

// A link to a lesson leads up, and then into a folder whose name starts with a number.
std::vector<std::string> linked_lessons(std::string_view text) {
  std::set<std::string> ids;
  while (!(text = support::after(text, "../")).empty()) {
    const std::string_view id = support::before_any(text, "-");
    if (id.find_first_not_of("0123456789") == std::string_view::npos) ids.emplace(id);
  }
  return {ids.begin(), ids.end()};
}

std::optional<int> number_in(std::string_view word) {
  constexpr std::array<std::string_view, 9> names{"one", "two",   "three", "four", "five",
                                                  "six", "seven", "eight", "nine"};
  const auto name = std::ranges::find(names, word);
  if (name != names.end()) return static_cast<int>(name - names.begin()) + 1;
  return support::take_number(word);
}

// Adds up "15", "30 to 45 minutes", "an hour" and "two to three hours".
Minutes stated_time(std::string_view text) {
  const std::vector<std::string> words = support::fields_of(text, " \n,.;:");
  const auto word = [&](std::size_t i) { return i < words.size() ? words[i] : ""; };
  Minutes total;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto least = word(i) == "an" && word(i + 1) == "hour" ? 1 : number_in(word(i));
    if (!least) continue;
    const auto most =
        word(i + 1) == "to" || word(i + 1) == "or" ? number_in(word(i + 2)) : std::nullopt;
    if (most) i += 2;
    const int unit = word(i + 1).starts_with("hour") ? minutes_per_hour : 1;
    total += {*least * unit, most.value_or(*least) * unit};
  }
  return total;
}

}  // namespace

std::string Minutes::text() const {
  const int unit = most >= 3 * minutes_per_hour ? minutes_per_hour : 1;
  const int low = (least + unit / 2) / unit;
  const int high = (most + unit / 2) / unit;
  return fmt::format("{}{} {}", low == high ? "" : fmt::format("{} to ", low), high,
                     unit == 1 ? "minutes" : "hours");
}

Demands parse_demands(std::string_view markdown) {
  return {linked_lessons(paragraph_after(markdown, "**You need:**")),
          stated_time(paragraph_after(markdown, "**Time:**"))};
}

Demands demands_of(const Exercise& exercise) {
  const auto text = exercise.learner_folder / "README.md";
  if (!std::filesystem::exists(text)) return {};
  return parse_demands(support::normalize_text(support::read_file(text)));
}

}  // namespace course::cli
