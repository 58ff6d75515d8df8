#include "cli/exercise/hints.hpp"

#include <algorithm>

#include "support/files.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

// "A title (`first`, `second`)"
HintTopic parse_hint_heading(const std::string& heading) {
  const auto list = heading.ends_with("`)") ? heading.rfind("(`") : std::string::npos;
  HintTopic topic{.title = support::trim(heading.substr(0, list))};
  if (list == std::string::npos) return topic;
  const auto pieces = support::split(heading.substr(list), '`');
  for (std::size_t i = 1; i < pieces.size(); i += 2) topic.checks.push_back(pieces[i]);
  return topic;
}

}  // namespace

std::vector<HintTopic> parse_hints(std::string_view markdown) {
  std::vector<HintTopic> topics;
  bool in_hint = false;
  for (const auto& line : support::lines_of(markdown)) {
    if (in_hint) {
      std::string& hint = topics.back().hints.back();
      in_hint = !line.starts_with("</details>");
      hint = in_hint ? hint + line + '\n' : support::trim(hint);
    } else if (line.starts_with("## ")) {
      topics.push_back(parse_hint_heading(support::trim(line.substr(3))));
    } else if (line.starts_with("<details>") && !topics.empty()) {
      topics.back().hints.emplace_back();
      in_hint = true;
    }
  }
  return topics;
}

std::vector<HintTopic> read_hints(const Exercise& exercise) {
  return parse_hints(
      support::normalize_text(support::read_file(exercise.learner_folder / "hints.md")));
}

const HintTopic* hints_for(const std::vector<HintTopic>& topics, std::string_view check) {
  const HintTopic* general = nullptr;
  for (const auto& topic : topics) {
    if (std::ranges::count(topic.checks, check) > 0) return &topic;
    if (topic.checks.empty() && general == nullptr) general = &topic;
  }
  return general;
}

}  // namespace course::cli
