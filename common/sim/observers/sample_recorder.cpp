#include "sim/observers/sample_recorder.hpp"

#include <algorithm>
#include <numeric>

#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

/// Both ends of the grid, their neighbours and the middle always run, whatever they cost.
constexpr std::size_t blocks_always_run = 5;
/// A page fault takes about as long as this many instructions.
constexpr std::uint64_t steps_for_global_run = 32;

void add_range(ByteRanges& ranges, std::uint64_t begin, std::uint64_t end) {
  auto next = ranges.upper_bound(begin);
  const bool joins_earlier = next != ranges.begin() && std::prev(next)->second >= begin;
  const auto range = joins_earlier ? std::prev(next) : ranges.emplace_hint(next, begin, end);
  for (; next != ranges.end() && next->first <= end; next = ranges.erase(next))
    end = std::max(end, next->second);
  range->second = std::max(range->second, end);
}

}  // namespace

std::uint64_t SampleRecorder::steps(const Core& core) const {
  return core.instructions + steps_for_global_run * global_runs_;
}

bool SampleRecorder::launch_is_spent(const Core& core) const {
  return sample.blocks.size() >= blocks_always_run &&
         sample.blocks.size() > core.grid.blocks_in_cluster &&
         steps(core) > sampling_.steps_in_launch;
}

SampledBlock& SampleRecorder::record_of(const Block& block) {
  return sample.blocks[sample.blocks.size() - block.cluster.size() + block.rank];
}

void SampleRecorder::on_block_start(const Block& block) {
  sample.blocks.push_back({.index = block.index});
  work_by_thread_.resize(block.cluster.size());
  work_by_thread_[block.rank].assign(block.core.grid.launch.block.count(), 0);
  work_in_bulk_.resize(block.cluster.size());
  work_in_bulk_[block.rank] = 0;
  block_began_ = steps(block.core);
}

void SampleRecorder::on_access(const Warp& warp, const Instruction&, const Request& request,
                               AccessGroup group) {
  const Region& region = group.region();
  const Allocation* const allocation = region.place.allocation;
  const bool is_global = region.place.space == Space::global;
  if (is_global ? allocation->kind == MemoryKind::constant : region.place.space != Space::shared)
    return;
  const bool reads = request.operation == Operation::load;
  if (request.is_bulk()) {
    // One thread begins the copy, but it works for the whole block.
    if (is_global) work_in_bulk_[warp.block.rank] += group.bytes() * std::popcount(group.lanes());
  } else if (!reads || !request.is_signal) {
    const double work = is_global ? group.bytes() : group.bytes() / 8.0;
    for_each_lane(group.lanes(), [&](unsigned lane) {
      work_by_thread_[warp.block.rank][warp.thread(lane)] += work;
    });
  }
  if (!is_global) return;

  BytesMoved& moved = record_of(warp.block).buffers[allocation->address];
  (reads ? moved.read : moved.written) += group.bytes() * std::popcount(group.lanes());
  SampledBuffer& buffer = sample.buffers[allocation->address];
  buffer.bytes = allocation->bytes;
  // Lanes that share an address are one run.
  const LaneMask only_repeat = group.pattern->repeating & ~(group.pattern->following >> 1);
  for_each_lane(group.run_starts() & ~only_repeat, [&](unsigned lane) {
    const std::uint64_t begin = region.first + group.offset(lane);
    add_range(reads ? buffer.read : buffer.written, begin, begin + group.run_bytes(lane));
    ++global_runs_;
  });
}

void SampleRecorder::on_block_end(const Block& block, BlockEnding ending) {
  SampledBlock& sampled = record_of(block);
  const std::vector<double>& work = work_by_thread_[block.rank];
  sampled.ending = ending;
  sampled.waits_at = block.waits_at();
  const double in_bulk = work_in_bulk_[block.rank];
  sampled.work = std::reduce(work.begin(), work.end(), in_bulk);
  sampled.work_of_busiest_thread =
      std::ranges::max(work) + in_bulk / static_cast<double>(work.size());
  sample.steps = steps(block.core);
}

}  // namespace course::sim
