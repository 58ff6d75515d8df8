#include "sim/shadow/spilled_reads.hpp"

#include <algorithm>
#include <tuple>

namespace course::sim {
namespace {

/// Of the reads that differ only in their tick, keeps the latest.
void drop_repeated(std::vector<SpilledRead>& reads, std::uint64_t block_bits) {
  const std::uint64_t tick_bits = ~block_bits << Record::stamp_shift;
  const auto but_for_tick = [&](const SpilledRead& read) {
    return std::tuple(read.record.bits & ~tick_bits, read.begin, read.bytes, read.repeats);
  };
  std::ranges::sort(reads, {}, [&](const SpilledRead& read) {
    return std::pair(but_for_tick(read), ~read.record.bits);
  });
  reads.erase(std::ranges::unique(reads, {}, but_for_tick).begin(), reads.end());
}

}  // namespace

bool SpillPool::add(ShadowPage& page, const SpilledRead& read, std::uint64_t block_bits) {
  constexpr std::size_t most_bytes = 16 << 20, worth_sorting = 512;
  incomplete_ = incomplete_ || bytes_ > most_bytes;
  if (incomplete_) return false;
  if (page.spilled == nullptr) {
    page.spilled = &pages_.emplace_back();
    bytes_ += sizeof(SpilledReads);
  }
  auto& [reads, kinds] = page.spilled->line_at(read.begin);
  const std::size_t room = reads.capacity();
  if (reads.size() == room && room >= worth_sorting) {
    drop_repeated(reads, block_bits);
    reads.reserve(2 * reads.size());
  }
  reads.push_back(read);
  kinds |= bit_of(read.record.kind());
  bytes_ += (reads.capacity() - room) * sizeof read;
  return true;
}

bool SpillPool::may_compare(const SpilledReads::Line& line, std::uint64_t instructions) {
  constexpr std::uint64_t always_allowed = 20'000'000, for_each_instruction = 16;
  if (comparisons_ > always_allowed + for_each_instruction * instructions) {
    incomplete_ = true;
    return false;
  }
  comparisons_ += line.reads.size();
  return true;
}

}  // namespace course::sim
