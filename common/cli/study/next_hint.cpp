#include "cli/study/next_hint.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/exercise/hints.hpp"
#include "cli/exercise/result.hpp"
#include "cli/places.hpp"
#include "cli/study/progress.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

bool starts_list_item(const std::string& line) {
  const auto after_digits = line.find_first_not_of("0123456789");
  return line.starts_with("- ") || line.starts_with("* ") || line.starts_with('|') ||
         (after_digits != std::string::npos && after_digits > 0 &&
          line.substr(after_digits, 2) == ". ");
}

// Markdown for a terminal: paragraphs are folded anew, and code is indented in place of its fence.
std::string hint_for_terminal(const std::string& markdown) {
  std::vector<std::string> lines;
  bool in_code = false;
  bool in_paragraph = false;
  for (const auto& raw : support::lines_of(markdown)) {
    const std::string line = support::trim(raw);
    const bool is_fence = line.starts_with("```");
    const bool is_prose = !in_code && !is_fence && !line.empty() && !line.starts_with("<!--");
    if (is_fence) {
      in_code = !in_code;
    } else if (in_code) {
      lines.push_back("    " + raw);
    } else if (is_prose && in_paragraph && !starts_list_item(line)) {
      lines.back() += ' ' + line;
    } else if (is_prose || line.empty()) {
      lines.push_back(line);
    }
    in_paragraph = is_prose;
  }
  return support::join(support::lines_of(support::wrap(support::join(lines, "\n"), 2, page_width)),
                       "\n");
}

std::string after_the_last_hint(const Exercise& exercise) {
  if (!std::filesystem::is_directory(exercise.solution_folder)) return "That was the last hint.\n";
  return fmt::format("That was the last hint. The solution is in {}\n",
                     shown_path(exercise.solution_folder));
}

HintText only(const std::string& sentence) { return {sentence, sentence}; }

}  // namespace

HintText next_hint(const Exercise& exercise, const std::string& check, const Style& style) {
  const std::string all_hints = shown_path(exercise.learner_folder / "hints.md");
  if (check.empty()) {
    return only(fmt::format("{} passes. Its hints are all in {}\n",
                            support::capitalized(exercise.label()), all_hints));
  }
  const auto topics = read_hints(exercise);
  const HintTopic* topic = hints_for(topics, check);
  const bool does_not_build = check == build_check;
  if (does_not_build && (topic == nullptr || topic->checks.empty())) {
    return only(
        fmt::format("Your answer does not build. `{}` shows the first error: cure that one,\n"
                    "since later ones often follow from it. The slip may be on the line before.\n",
                    exercise.make_command()));
  }
  if (topic == nullptr || topic->hints.empty()) {
    return only(fmt::format("There is no hint for `{}`. The others are in {}\n", check, all_hints));
  }

  const int total = static_cast<int>(topic->hints.size());
  int shown = 1;
  const bool is_counted = try_to_record("This hint", [&](Progress& progress) {
    int& count = progress[exercise.id].hints_shown[topic->title];
    shown = count = std::clamp(count, 0, total - 1) + 1;
  });

  HintText text{.all = fmt::format(
                    "{}\nTopic: {}\n\n",
                    style.bold(fmt::format("Hints for {}: {}", exercise.label(), exercise.title)),
                    topic->title)};
  for (int number = 1; number <= shown; ++number) {
    const std::string hint = hint_for_terminal(topic->hints[number - 1]);
    text.newest =
        fmt::format("Hint {} of {}\n{}\n", number, total, number < shown ? style.dim(hint) : hint);
    text.all += text.newest + '\n';
  }
  if (shown == total) {
    text.all += after_the_last_hint(exercise);
  } else {
    text.all += is_counted ? "Ask again for one more.\n" : "The others are in " + all_hints + "\n";
  }
  return text;
}

}  // namespace course::cli
