#include "cli/binary/columns.hpp"

#include <algorithm>

#include "cli/terminal.hpp"
#include "support/text.hpp"

namespace course::cli {

std::string padded_to(const std::string& text, std::size_t width) {
  return text + std::string(width - std::min(width, support::display_width(text)), ' ');
}

std::string in_columns(std::vector<Cells> rows) {
  constexpr std::size_t gap = 2;
  constexpr std::size_t narrowest_last_column = 24;
  std::vector<std::size_t> widths(rows.front().size() - 1);
  for (Cells& row : rows) {
    for (auto& cell : row) cell = support::printable_line(cell);
    for (std::size_t i = 0; i < widths.size(); ++i) {
      widths[i] = std::max(widths[i], support::display_width(row[i]) + gap);
    }
  }

  std::string text;
  for (const Cells& row : rows) {
    std::string line(gap, ' ');
    for (std::size_t i = 0; i < widths.size(); ++i) line += padded_to(row[i], widths[i]);
    const std::size_t indent = support::display_width(line);
    const std::size_t width = std::max(page_width, indent + narrowest_last_column);
    const std::string last = support::trim(support::wrap(row.back(), indent, width));
    line += last;
    line.erase(line.find_last_not_of(' ') + 1);
    text += (&row == rows.data() ? Style().dim(line) : line) + '\n';
  }
  return text;
}

}  // namespace course::cli
