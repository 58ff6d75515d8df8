#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "grading/pictures.hpp"
#include "grading/sampled.hpp"
#include "support/text.hpp"

namespace course::grading {
namespace {

// The simulator stops recording here, and a picture of half a launch would mislead.
constexpr std::size_t most_touches = 65536;

bool is_recorded(const cudart::Launch& launch) {
  return launch.profile.total.instructions > 0 && launch.profile.touches.size() < most_touches;
}

// "3", or "(1,2)" in two dimensions.
std::string position(std::size_t index, const std::array<unsigned, 3>& size) {
  const std::size_t x = index % size[0];
  const std::size_t y = index / size[0] % size[1];
  if (size[2] > 1) return fmt::format("({},{},{})", x, y, index / size[0] / size[1]);
  return size[1] > 1 ? fmt::format("({},{})", x, y) : std::to_string(x);
}

// Elements that neighbouring threads of one block wrote, or that nobody did.
struct Stretch {
  std::size_t first;
  std::size_t last;
  const sim::Touch* first_writer;
  const sim::Touch* last_writer;

  [[nodiscard]] bool continues_with(const sim::Touch* writer) const {
    if (writer == nullptr || last_writer == nullptr) return writer == last_writer;
    return writer->block == last_writer->block && writer->thread - last_writer->thread <= 1;
  }
};

std::string writers_of(const Stretch& stretch, const cudart::Launch& launch) {
  if (stretch.first_writer == nullptr) return "nobody";
  const std::string first = position(stretch.first_writer->thread, launch.block);
  const std::string last = position(stretch.last_writer->thread, launch.block);
  return fmt::format("block {}, {}", position(stretch.first_writer->block, launch.grid),
                     first == last ? "thread " + first : "threads " + first + " to " + last);
}

}  // namespace

std::string draw_threads(const cudart::Launch& launch) {
  if (!is_recorded(launch)) return {};
  enum class Part { idle, inside, outside };
  constexpr std::size_t most_blocks = 12;
  const std::size_t per_cell = (threads_in_block(launch) + 7) / 8;
  std::map<std::pair<std::size_t, std::size_t>, Part> parts;
  std::optional<std::size_t> culprit;
  for (const auto& touch : launch.profile.touches) {
    Part& part = parts[{touch.block, touch.thread / per_cell}];
    part = std::max(part, touch.out_of_bounds ? Part::outside : Part::inside);
    if (touch.out_of_bounds) culprit = std::min<std::size_t>(culprit.value_or(-1), touch.block);
  }

  const std::size_t blocks = blocks_in(launch);
  const std::size_t end = std::min(blocks, std::max(most_blocks, culprit.value_or(0) + 2));
  const std::size_t start = end - std::min(end, most_blocks);
  const std::size_t width = position(end - 1, launch.grid).size();
  const std::size_t per_row = 73 / (width + 17);
  std::string text;
  for (std::size_t block = start; block < end; ++block) {
    if ((block - start) % per_row == 0) text += block == start ? "" : "\n";
    text += fmt::format("{}block {:>{}} ", (block - start) % per_row == 0 ? " " : "  ",
                        position(block, launch.grid), width);
    for (std::size_t cell = 0; cell * per_cell < threads_in_block(launch); ++cell) {
      const Part part = parts[{block, cell}];
      text += part == Part::outside ? "x" : part == Part::inside ? "█" : "·";
    }
  }
  if (end - start < blocks) text += fmt::format("\n and {} other blocks", blocks - (end - start));
  return text + fmt::format("\n █ in bounds  x out of bounds  · idle  ({} in each cell)",
                            support::counted(per_cell, "thread"));
}

std::string draw_writers(const cudart::Launch& launch, const std::string& name, const void* buffer,
                         std::size_t count, std::size_t element_bytes) {
  if (!is_recorded(launch) || count == 0) return {};
  std::vector<const sim::Touch*> writers(count);
  for (const auto& touch : launch.profile.touches) {
    if (!touch.write) continue;
    const std::uint64_t offset = touch.buffer + static_cast<std::uint64_t>(touch.offset) -
                                 reinterpret_cast<std::uintptr_t>(buffer);
    for (std::size_t byte = 0; byte < touch.bytes; byte += element_bytes) {
      const std::size_t element = (offset + byte) / element_bytes;
      if (element < count) writers[element] = &touch;
    }
  }
  std::vector<Stretch> stretches;
  for (std::size_t i = 0; i < count; ++i) {
    if (stretches.empty() || !stretches.back().continues_with(writers[i])) {
      stretches.push_back({i, i, writers[i], writers[i]});
    }
    stretches.back().last = i;
    stretches.back().last_writer = writers[i];
  }

  constexpr std::size_t at_each_end = 3;
  std::string text =
      fmt::format("Who wrote what, with {} of {}:", support::counted(blocks_in(launch), "block"),
                  support::counted(threads_in_block(launch), "thread"));
  for (std::size_t i = 0; i < stretches.size(); ++i) {
    if (i == at_each_end && stretches.size() > 2 * at_each_end + 1) {
      text += "\n  ...";
      i = stretches.size() - at_each_end;
    }
    const Stretch& stretch = stretches[i];
    std::string elements = fmt::format("{}[{}]", name, stretch.first);
    if (stretch.last > stretch.first) elements += fmt::format(" to {}[{}]", name, stretch.last);
    text += fmt::format("\n  {:<26} {}", elements, writers_of(stretch, launch));
  }
  return text;
}

}  // namespace course::grading
