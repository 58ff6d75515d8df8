// Tables of lanes, threads, blocks and kernels.
#include <algorithm>

#include "debugger/agent/queries.hpp"
#include "debugger/error.hpp"
#include "debugger/protocol/inspection.hpp"
#include "debugger/values/format.hpp"
#include "support/text.hpp"

namespace course::debugger {
namespace {

using Row = std::vector<std::string>;

/// Each column is aligned to the right, as in cuda-gdb.
std::string table_of(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::vector<std::string> lines;
  for (Row row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      row[column].insert(0, widths[column] - row[column].size(), ' ');
    lines.push_back(support::join(row, " "));
  }
  return support::join(lines, "\n");
}

std::string blocks_elsewhere(const Timeline& timeline) {
  const std::uint64_t all = timeline.launch.grid.count(), ended = timeline.blocks_ended();
  return fmt::format("\nOf {}, {} ended and {} not begun.", support::counted(all, "block"),
                     fmt::format("{} {}", ended, ended == 1 ? "has" : "have"),
                     all - ended - timeline.blocks().size());
}

/// "-" for a lane that has ended or lacks the value. Parentheses mark one that is somewhere else.
std::string lane_cell(const Query& query, const Thread& focus, unsigned lane,
                      const History& history) {
  const ThreadId id{focus.id.block, focus.warp.thread(lane)};
  if (focus.timeline.warp_of(id) == nullptr) return "-";
  const Thread thread(focus.timeline, id);
  try {
    FrameContext context(thread, static_cast<int>(thread.depth() - focus.depth()) + query.frame);
    const Value value = referent(value_of_text(query.expression, context, history), context);
    const std::string text = format_value(value, query.format, context);
    if (text.starts_with('<')) return "-";
    return thread.pc == focus.pc ? text : "(" + text + ")";
  } catch (const Error&) {
    return "-";
  }
}

}  // namespace

std::string list_lanes(const Query& query, const Thread& thread, const History& history) {
  FrameContext context(thread, query.frame);
  require_names(parse_expression(query.expression, context), context);
  const auto lanes = static_cast<unsigned>(std::min<std::uint64_t>(
      sim::warp_size, thread.timeline.launch.block.count() - thread.warp.thread(0)));
  Row cells;
  for (unsigned lane = 0; lane < lanes; ++lane)
    cells.push_back(lane_cell(query, thread, lane, history));
  // If no lane has a value, the focus says why.
  if (std::ranges::count(cells, "-") == lanes)
    return format_value(value_of_text(query.expression, context, history), query.format, context);

  constexpr std::size_t widest_row = 128;
  const std::size_t width =
      std::max<std::size_t>(std::ranges::max(cells, {}, &std::string::size).size(), 2) + 1;
  const std::size_t in_row = std::bit_floor(std::max<std::size_t>(widest_row / width, 1));
  std::vector<Row> rows;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    if (lane % in_row == 0) rows.insert(rows.end(), {{"lane"}, {query.expression}});
    rows[rows.size() - 2].push_back(std::to_string(lane));
    rows.back().push_back(cells[lane]);
  }
  const bool has_diverged =
      std::ranges::any_of(cells, [](const auto& cell) { return cell[0] == '('; });
  return table_of(rows) +
         (has_diverged ? "\nThe lanes in parentheses are at another instruction." : "");
}

std::string list_kernels(const Thread& thread) {
  const Timeline& timeline = thread.timeline;
  const Frame kernel = describe_frame(thread, thread.activations().back());
  return table_of({{" ", "Kernel", "Grid", "Status", "GridDim", "BlockDim", "Invocation"},
                   {"*", std::to_string(timeline.number), std::to_string(timeline.number + 1),
                    "Active", coordinates(timeline.launch.grid), coordinates(timeline.launch.block),
                    kernel.function + "(" + kernel.arguments + ")"}});
}

std::string list_blocks(const Thread& thread) {
  std::vector<Row> rows{{" ", "BlockIdx", "State"}};
  for (const sim::Block* block : thread.timeline.blocks())
    rows.push_back(
        {block->index == thread.id.block ? "*" : " ", coordinates(block->position), "running"});
  return table_of(rows) + blocks_elsewhere(thread.timeline);
}

std::string list_threads(const Thread& thread) {
  const Timeline& timeline = thread.timeline;
  std::vector<Row> rows{
      {" ", "BlockIdx", "ThreadIdx", "To ThreadIdx", "Count", "Filename", "Line", "State"}};
  for (const sim::Block* block : timeline.blocks()) {
    Row last_place;
    std::size_t count = 0;
    for (ThreadId id{block->index, 0}; id.thread < timeline.launch.block.count(); ++id.thread) {
      Row place{"", "", "ended"};
      if (timeline.warp_of(id) != nullptr) {
        const Thread other(timeline, id);
        const model::Location line = other.activation(other.own_level()).location;
        place = {line.file.substr(line.file.rfind('/') + 1), std::to_string(line.line),
                 other.is_at_barrier      ? "barrier"
                 : timeline.is_active(id) ? "running"
                                          : "waiting"};
      }
      const std::string position = coordinates(timeline.launch.block.position(id.thread));
      if (std::exchange(last_place, place) != place) {
        rows.push_back(
            {" ", coordinates(block->position), position, "", "", place[0], place[1], place[2]});
        count = 0;
      }
      if (id == thread.id) rows.back()[0] = "*";
      rows.back()[3] = position;
      rows.back()[4] = std::to_string(++count);
    }
  }
  return table_of(rows) + blocks_elsewhere(timeline);
}

}  // namespace course::debugger
