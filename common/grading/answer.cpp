#include "grading/answer.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "grading/check.hpp"
#include "grading/session.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/typed.hpp"

namespace course::grading {
namespace {

// A sheet has no use for backticks, which people put round code out of habit.
std::string without_comment(std::string_view typed) {
  const std::string text = support::replace_all(support::as_ascii(typed), "`", "");
  char quote = 0;
  std::size_t end = 0;
  for (; end < text.size() && (quote != 0 || text[end] != '#'); ++end) {
    if (text[end] == quote) {
      quote = 0;
    } else if (quote == 0 && (text[end] == '"' || text[end] == '\'')) {
      quote = text[end];
    }
  }
  return support::trim(text.substr(0, end));
}

// Without the quotes round it, and the punctuation that would end a sentence.
std::string bare(std::string_view text) {
  const auto unpunctuated = [](std::string_view part) {
    return support::trim(part.substr(0, part.find_last_not_of(" \t.,;") + 1));
  };
  const std::string value = unpunctuated(text);
  const bool quoted = value.size() >= 2 && (value[0] == '"' || value[0] == '\'') &&
                      value.find(value[0], 1) == value.size() - 1;
  return quoted ? unpunctuated(value.substr(1, value.size() - 2)) : value;
}

std::vector<Entry> sheet_entries(std::string_view file) {
  std::vector<Entry> entries;
  const auto lines = support::lines_of(answer_text(file));
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const int number = static_cast<int>(index) + 1;
    std::string line = without_comment(lines[index]);
    const auto equals = line.find('=');
    if (equals == std::string::npos) continue;
    while (line.ends_with('\\') && index + 1 < lines.size()) {
      line.back() = ' ';
      line += without_comment(lines[++index]);
    }
    entries.push_back(
        {std::string(file), bare(line.substr(0, equals)), bare(line.substr(equals + 1)), number});
  }
  return entries;
}

// Points at a line that has the key in it, if there is one.
[[noreturn]] void reject_missing_key(std::string_view file, std::string_view key) {
  int number = 0;
  for (const auto& typed : support::lines_of(answer_text(file))) {
    ++number;
    const std::string line = support::lowercase(without_comment(typed));
    const std::string before_value = line.substr(0, line.find('='));
    const auto words = support::fields_of(before_value, " \t:");
    const std::string advice = support::advice_on_non_ascii(before_value);
    const bool has_key = advice.empty() ? std::ranges::count(words, support::lowercase(key)) > 0
                                        : support::contains(before_value, support::lowercase(key));
    if (!has_key) continue;
    fail(at_line(file, number, fmt::format("Write this line as `{} = ...`.{}", key, advice)));
  }
  fail(fmt::format("{} has no line `{} = ...`.", (answer_folder() / file).string(), key));
}

}  // namespace

std::filesystem::path answer_folder() { return session::setting(protocol::answer_folder); }
std::filesystem::path checks_folder() { return session::setting(protocol::checks_folder); }
std::filesystem::path program_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::string answer_text(std::string_view file) {
  return support::read_file(answer_folder() / file);
}

std::vector<std::string> answer_words(std::string_view file) {
  const std::string text = answer_text(file);
  try {
    return support::split_words(support::as_ascii(text));
  } catch (const std::runtime_error& error) {
    fail(fmt::format("{}: {}", (answer_folder() / file).string(), error.what()));
  }
}

double Entry::number() const {
  char* end = nullptr;
  const double parsed = std::strtod(value.c_str(), &end);
  if (end == value.c_str() || *end != '\0' || !std::isfinite(parsed)) {
    reject(fmt::format("`{}` must be a plain number, with no unit or separator.", key));
  }
  return parsed;
}

std::vector<std::string> Entry::items() const { return support::list_items(value); }

std::vector<std::string> Entry::words() const {
  try {
    return support::split_words(value);
  } catch (const std::runtime_error& error) {
    reject(error.what());
  }
}

void Entry::reject(std::string_view why) const {
  fail(at_line(file, line, std::string(why) + support::advice_on_non_ascii(value)));
}

Entry sheet_entry(std::string_view file, std::string_view key) {
  std::optional<Entry> found;
  for (const Entry& entry : sheet_entries(file)) {
    if (support::lowercase(entry.key) != support::lowercase(key)) continue;
    if (found) entry.reject(fmt::format("`{}` is given twice: see line {}.", key, found->line));
    found = entry;
  }
  if (!found) reject_missing_key(file, key);
  if (found->value.empty() || found->value == "?" || found->value == "TODO") {
    found->reject(fmt::format("`{}` is not answered yet.", key));
  }
  return *found;
}

}  // namespace course::grading
