#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "grading/pictures.hpp"

namespace course::grading {
namespace {

constexpr std::size_t most_columns = 56;
constexpr std::size_t most_rows = 16;

std::size_t pieces(std::size_t count, std::size_t size) { return (count + size - 1) / size; }

std::string symbol_for(const std::set<Cell>& cells) {
  if (cells.contains(Cell::wrong)) return "x";
  return cells.contains(Cell::unwritten) ? "·" : "█";
}

}  // namespace

std::string draw_cells(std::size_t rows, std::size_t columns,
                       const std::function<Cell(std::size_t index)>& cell_at) {
  if (rows == 0 || columns == 0) return {};
  const std::size_t tall = pieces(rows, most_rows);
  const std::size_t wide = pieces(columns, most_columns);
  const std::size_t cells_across = pieces(columns, wide);
  const std::string last = cells_across < 8 ? "" : std::to_string(columns - 1);
  std::string text = fmt::format("  {:>10} 0{:>{}}", rows == 1 ? "element" : "column", last,
                                 last.empty() ? 0 : cells_across - 1);
  for (std::size_t top = 0; top < rows; top += tall) {
    text += fmt::format("\n  {:>10} ", rows == 1 ? "" : fmt::format("row {}", top));
    for (std::size_t left = 0; left < columns; left += wide) {
      std::set<Cell> cells;
      for (std::size_t row = top; row < std::min(rows, top + tall); ++row) {
        for (std::size_t column = left; column < std::min(columns, left + wide); ++column) {
          cells.insert(cell_at(row * columns + column));
        }
      }
      text += symbol_for(cells);
    }
  }
  text += "\n  █ right  x wrong  · never written";
  if (tall * wide == 1) return text;
  return text + (rows == 1 ? fmt::format("  ({} elements in each cell)", wide)
                           : fmt::format("  ({} by {} elements in each cell)", tall, wide));
}

}  // namespace course::grading
