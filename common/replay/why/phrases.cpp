#include "replay/why/phrases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "support/text.hpp"

namespace course::replay {
namespace {

constexpr std::size_t most_ranges = 6;

/// A line in the same file needs no name of a file.
std::string line_name(const model::Location& line, const model::Location& seen_from) {
  return line.file == seen_from.file && line.line != 0 ? fmt::format("line {}", line.line)
                                                       : to_string(line);
}

}  // namespace

std::string position_name(std::uint64_t index, const model::Dim3& shape) {
  const model::Dim3 position = shape.position(index);
  if (shape.z > 1) return fmt::format("({}, {}, {})", position.x, position.y, position.z);
  return shape.y > 1 ? fmt::format("({}, {})", position.x, position.y) : std::to_string(index);
}

std::string thread_name(const Thread& thread) {
  return fmt::format("thread {} of block {}", position_name(thread.thread, thread.launch->block),
                     position_name(thread.block, thread.launch->grid));
}

std::string launch_name(const LaunchRecord& launch) {
  return fmt::format("launch {} ({})", launch.number, launch.code->kernel.name);
}

std::string elements_name(const Array& array, std::vector<std::int64_t>& indices) {
  std::ranges::sort(indices);
  indices.erase(std::ranges::unique(indices).begin(), indices.end());
  if (array.place.space == sim::Space::local) return array.element(0);
  const std::int64_t stride = indices.size() > 3 ? indices[1] - indices[0] : 1;
  const auto breaks = [&](std::int64_t a, std::int64_t b) { return b - a != stride; };
  if (stride > 1 && std::ranges::adjacent_find(indices, breaks) == indices.end()) {
    return fmt::format("{}, {} ... {}", array.element(indices[0]), array.element(indices[1]),
                       array.element(indices.back()));
  }
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < indices.size(); first = ++last) {
    while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1) ++last;
    if (ranges.size() == most_ranges) ranges.pop_back();
    const bool skips = ranges.size() == most_ranges - 1 && last + 1 < indices.size();
    if (skips) ranges.back() = "...";
    ranges.push_back(array.element(indices[first]) +
                     (last == first ? "" : " to " + array.element(indices[last])));
  }
  return support::listed(ranges);
}

std::string input_name(const ValueGraph& graph, const Value& input, const Value& user) {
  const Step &using_step = *graph.step_of(user), *step = graph.step_of(input);
  if (step != nullptr) {
    const Thread thread = graph.thread_of(input);
    const std::string name = graph.is_read(input)
                                 ? step->accessed().element(graph.index_of(input))
                                 : line_name(step->location(), using_step.location());
    if (thread == graph.thread_of(user)) return name;
    return name + " in thread " + position_name(thread.thread, thread.launch->block);
  }
  switch (input.origin.kind()) {
    case Origin::Kind::argument:
      return using_step.launch->code->parameters.at(input.origin.index()).name;
    case Origin::Kind::built_in:
      return built_in_names[input.origin.index()];
    case Origin::Kind::block:
    case Origin::Kind::step:
      return "steps that were not followed";
    default:
      return "a variable that was never set";
  }
}

std::string how_written(const ValueGraph& graph, const Value& writer) {
  if (const Step* const step = graph.step_of(writer))
    return "written at " + to_string(step->location());
  const History& history = graph.history();
  switch (writer.origin.kind()) {
    case Origin::Kind::transfer: {
      const History::Transfer& transfer = history.transfers[writer.origin.index()];
      const model::Location call = transfer.site.location();
      return transfer.how + (call.line == 0 ? "" : " at " + to_string(call));
    }
    case Origin::Kind::block:
      return fmt::format("written by {}, in steps that were not followed",
                         history.launch_of(writer.origin).code->kernel.name);
    case Origin::Kind::step:
      return "written by a kernel, in steps that were not followed";
    case Origin::Kind::unwritten:
      return "never written";
    case Origin::Kind::host:
      return "set by the host or by a library";
    case Origin::Kind::initial:
      return "set before the kernel began";
    default:
      return "written in a way that cannot be followed";
  }
}

}  // namespace course::replay
