#include "cli/mutate/mutants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "support/text.hpp"

namespace course::cli {
namespace {

bool is_cpp(const std::string& file) {
  static const std::set<std::string> extensions{".cu", ".cuh", ".cpp", ".hpp", ".h"};
  return extensions.contains(std::filesystem::path(file).extension());
}

std::string without_comment(const std::string& line) { return line.substr(0, line.find("  // ")); }

// Whether each line of the solution is also in the starter, by their longest common subsequence.
std::vector<bool> given_lines(const std::string& solution, const std::string& starter) {
  const auto code_of = [](const std::string& text) {
    std::vector<std::string> lines = support::lines_of(text);
    for (std::string& line : lines) line = support::single_spaced(without_comment(line));
    return lines;
  };
  const auto ours = code_of(solution);
  const auto theirs = code_of(starter);
  std::vector common(ours.size() + 1, std::vector<int>(theirs.size() + 1));
  for (std::size_t i = ours.size(); i-- > 0;) {
    for (std::size_t j = theirs.size(); j-- > 0;) {
      common[i][j] = ours[i] == theirs[j] ? common[i + 1][j + 1] + 1
                                          : std::max(common[i + 1][j], common[i][j + 1]);
    }
  }
  std::vector<bool> given(ours.size());
  for (std::size_t i = 0, j = 0; i < ours.size() && j < theirs.size();) {
    if (ours[i] == theirs[j]) {
      given[i++] = true;
      ++j;
    } else {
      ++(common[i + 1][j] >= common[i][j + 1] ? i : j);
    }
  }
  return given;
}

std::string describe_change(const std::string& text, const Change& change) {
  const std::size_t line_start = change.offset == 0 ? 0 : text.rfind('\n', change.offset - 1) + 1;
  const std::size_t end = change.offset + change.length;
  const std::string old_text = text.substr(change.offset, change.length);
  const std::string& new_text = change.summary.empty() ? change.replacement : change.summary;
  const std::string marked = new_text.empty() ? fmt::format("[drop {}]", old_text)
                                              : fmt::format("[{} -> {}]", old_text, new_text);
  return support::single_spaced(text.substr(line_start, change.offset - line_start) + marked +
                                without_comment(text.substr(end, text.find('\n', end) - end)));
}

}  // namespace

std::vector<Mutant> mutants_of(const std::string& file, const std::string& solution,
                               const std::string& starter) {
  std::vector<Change> changes = is_cpp(file) ? changes_of_cpp(solution) : changes_of_text(solution);
  std::ranges::stable_sort(changes, {}, &Change::offset);
  const std::vector<bool> given = given_lines(solution, starter);
  const std::vector<std::string> lines = support::lines_of(solution);

  std::vector<Mutant> mutants;
  std::map<std::string, int> times_named;
  for (const Change& change : changes) {
    const auto line = std::ranges::count(std::string_view(solution).substr(0, change.offset), '\n');
    if (given[line] && !support::contains(lines[line], "<<<")) continue;
    Mutant mutant{
        .file = file,
        .line = static_cast<int>(line) + 1,
        .name = file + ": " + describe_change(solution, change),
        .text = solution,
        .keeps_host_code = is_cpp(file) && is_in_device_function(solution, change.offset)};
    mutant.text.replace(change.offset, change.length, change.replacement);
    if (const int times = ++times_named[mutant.name]; times > 1) {
      mutant.name += fmt::format(" ({})", times);
    }
    mutants.push_back(std::move(mutant));
  }
  return mutants;
}

}  // namespace course::cli
