#include "sim/observers/line_sample.hpp"

#include <algorithm>

namespace course::sim {

void LineSample::add(std::uint64_t line, const SampledLine& use) {
  constexpr std::size_t most_lines = 4096;
  if (!wants(line)) return;
  SampledLine& kept = lines_[line];
  kept.read_words |= use.read_words;
  kept.written_words |= use.written_words;
  for (unsigned sector = 0; sector < sectors_in_line; ++sector)
    kept.used[sector] |= use.used[sector];
  kept.written |= use.written;
  kept.reader = std::min(kept.reader, use.reader);
  kept.writer = std::min(kept.writer, use.writer);
  while (lines_.size() > most_lines) raise_level();
}

void LineSample::raise_level() {
  ++level_;
  std::erase_if(lines_, [&](const auto& entry) { return !wants(entry.first); });
}

void LineSample::merge(const LineSample& other) {
  while (level_ < other.level_) raise_level();
  for (const auto& [line, use] : other.lines_) add(line, use);
}

std::map<std::uint64_t, SampledLine> LineSample::lines() const {
  std::map<std::uint64_t, SampledLine> sorted(lines_.begin(), lines_.end());
  for (auto& [line, use] : sorted) use.weight = static_cast<double>(std::uint64_t{1} << level_);
  return sorted;
}

}  // namespace course::sim
