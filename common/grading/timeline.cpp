#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "grading/pictures.hpp"

namespace course::grading {
namespace {

constexpr std::size_t timeline_width = 56;
constexpr std::size_t most_streams = 8;

// Nothing for work that takes no time, such as recording an event.
char symbol_for(const cudart::Call& call) {
  if (call.result != 0 || call.captured || call.end_us <= call.start_us) return 0;
  if (call.work == cudart::Work::kernel) return 'K';
  if (call.work == cudart::Work::memset) return '=';
  if (call.work != cudart::Work::copy) return 0;
  if (call.direction == cudart::Direction::host_to_device) return '>';
  return call.direction == cudart::Direction::device_to_host ? '<' : '=';
}

}  // namespace

std::string draw_timeline(const std::vector<cudart::Call>& calls) {
  std::vector<const cudart::Call*> work;
  std::vector<const void*> streams;
  double start = HUGE_VAL;
  double end = 0;
  for (const auto& call : calls) {
    if (symbol_for(call) == 0) continue;
    work.push_back(&call);
    if (std::ranges::count(streams, call.stream) == 0) streams.push_back(call.stream);
    start = std::min(start, call.start_us);
    end = std::max(end, call.end_us);
  }
  if (work.empty()) return {};
  const auto column = [&](double time) {
    return static_cast<std::size_t>(std::lround((time - start) / (end - start) * timeline_width));
  };

  std::string text;
  int number = 0;
  for (std::size_t i = 0; i < std::min(streams.size(), most_streams); ++i) {
    std::string row(timeline_width, '.');
    for (const auto* call : work) {
      if (call->stream != streams[i]) continue;
      const std::size_t first = std::min(column(call->start_us), timeline_width - 1);
      const std::size_t length = std::max(column(call->end_us), first + 1) - first;
      row.replace(first, length, length, symbol_for(*call));
    }
    text +=
        fmt::format("  {:<9} {}\n",
                    streams[i] == nullptr ? "default" : fmt::format("stream {}", ++number), row);
  }
  if (streams.size() > most_streams) {
    text += fmt::format("  and {} more streams\n", streams.size() - most_streams);
  }
  return text + "  > copy in  K kernel  < copy out  = other  (simulated time)";
}

}  // namespace course::grading
