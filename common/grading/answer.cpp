#include "grading/answer.hpp"

#include <cmath>
#include <optional>

#include "grading/check.hpp"
#include "grading/session.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace course::grading {
namespace {

std::string bare_value(std::string_view text) {
  char quote = 0;
  std::size_t end = 0;
  for (; end < text.size() && (quote != 0 || text[end] != '#'); ++end) {
    if (text[end] == quote) {
      quote = 0;
    } else if (quote == 0 && (text[end] == '"' || text[end] == '\'')) {
      quote = text[end];
    }
  }
  const std::string value = support::trim(text.substr(0, end));
  const bool quoted = value.size() >= 2 && (value[0] == '"' || value[0] == '\'') &&
                      value.find(value[0], 1) == value.size() - 1;
  return quoted ? support::trim(value.substr(1, value.size() - 2)) : value;
}

std::vector<Entry> sheet_entries(std::string_view file) {
  std::vector<Entry> entries;
  const auto lines = support::lines_of(answer_text(file));
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const int number = static_cast<int>(index) + 1;
    std::string line = support::trim(lines[index]);
    if (line.starts_with('#')) continue;
    while (line.ends_with('\\') && index + 1 < lines.size()) {
      line.back() = ' ';
      line += support::trim(lines[++index]);
    }
    const auto equals = line.find('=');
    if (equals == std::string::npos) continue;
    entries.push_back({std::string(file), support::trim(line.substr(0, equals)),
                       bare_value(line.substr(equals + 1)), number});
  }
  return entries;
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
    return support::split_words(text);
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

std::vector<std::string> Entry::items() const {
  return support::fields_of(support::lowercase(value), " \t,;[]\"'`");
}

std::vector<std::string> Entry::words() const {
  try {
    return support::split_words(value);
  } catch (const std::runtime_error& error) {
    reject(error.what());
  }
}

void Entry::reject(std::string_view why) const { fail(at_line(file, line, why)); }

Entry sheet_entry(std::string_view file, std::string_view key) {
  std::optional<Entry> found;
  for (const Entry& entry : sheet_entries(file)) {
    if (support::lowercase(entry.key) != support::lowercase(key)) continue;
    if (found) entry.reject(fmt::format("`{}` is given twice: see line {}.", key, found->line));
    found = entry;
  }
  if (!found)
    fail(fmt::format("{} has no line `{} = ...`.", (answer_folder() / file).string(), key));
  if (found->value.empty() || found->value == "?" || found->value == "TODO") {
    found->reject(fmt::format("`{}` is not answered yet.", key));
  }
  return *found;
}

}  // namespace course::grading
