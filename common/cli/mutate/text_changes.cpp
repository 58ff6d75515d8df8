// The changes that make mutants of scripts, build files and answer sheets.
#include <algorithm>

#include "cli/mutate/mutants.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

void change_line(const std::string& line, std::size_t offset, std::vector<Change>& changes) {
  const std::vector<std::string> words = support::fields_of(line, " \t,");
  const std::size_t start = line.find_first_not_of(" \t");
  if (words.empty() || words.front().starts_with('#')) return;
  changes.push_back({offset + start, line.find_last_not_of(" \t\\") + 1 - start, ""});

  const bool is_list = words.size() > 3 && words[1] == "=";
  std::size_t at = 0;
  for (std::size_t index = 0; index < words.size() && !words[index].starts_with('#'); ++index) {
    const std::string& word = words[index];
    at = line.find(word, at);
    if (word.size() < 10 && word.find_first_not_of("0123456789") == std::string::npos) {
      changes.push_back({offset + at, word.size(), std::to_string(std::stoi(word) + 1)});
    } else if (words.size() > 1 &&
               (word.starts_with('-') || (is_list && index >= 2 && word != "\\"))) {
      changes.push_back({offset + at, word.size(), ""});
    }
    at += word.size();
  }
}

}  // namespace

std::vector<Change> changes_of_text(const std::string& text) {
  std::vector<Change> changes;
  std::size_t offset = 0;
  for (const std::string& line : support::lines_of(text)) {
    if (line.find_first_not_of(" \t\\") != std::string::npos) change_line(line, offset, changes);
    offset += line.size() + 1;
  }
  return changes;
}

}  // namespace course::cli
