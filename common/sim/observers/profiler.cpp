#include "sim/observers/profiler.hpp"

#include <algorithm>

#include "sim/machine/block.hpp"
#include "sim/program/verify.hpp"

namespace course::sim {
namespace {

constexpr unsigned sector_bytes = 32, bank_count = 32, bank_bytes = 4;

Traffic sector_traffic(AccessGroup group) {
  Lanes<Address> addresses;
  auto end = addresses.begin();
  for_each_lane(group.lanes(),
                [&](unsigned lane) { *end++ = group.region().address + group.offset(lane); });
  if (!std::is_sorted(addresses.begin(), end)) std::sort(addresses.begin(), end);
  end = std::unique(addresses.begin(), end);
  const std::uint64_t bytes = (end - addresses.begin()) * group.bytes();
  end = std::unique(addresses.begin(), end, [](Address one, Address other) {
    return one / sector_bytes == other / sector_bytes;
  });
  return {.sectors = static_cast<std::uint64_t>(end - addresses.begin()),
          .ideal_sectors = (bytes + sector_bytes - 1) / sector_bytes};
}

/// The passes that these lanes take: the largest number of distinct words wanted from one bank.
unsigned passes_of(AccessGroup group, LaneMask lanes) {
  const unsigned width_log = std::bit_width(std::max(group.bytes(), bank_bytes)) - 1,
                 last_bank = (bank_count * bank_bytes >> width_log) - 1;
  std::array<Lanes<std::uint32_t>, bank_count> words;
  std::array<unsigned, bank_count> wanted{};
  for_each_lane(lanes, [&](unsigned lane) {
    const std::uint32_t word = (group.region().first + group.offset(lane)) >> width_log,
                        bank = word & last_bank;
    const auto end = words[bank].begin() + wanted[bank];
    if (std::find(words[bank].begin(), end, word) == end) words[bank][wanted[bank]++] = word;
  });
  return std::ranges::max(wanted);
}

/// Whether each lane has the same address as its partner, the lane whose number differs in `bit`.
bool agree_in_pairs(AccessGroup group, unsigned bit) {
  bool agree = true;
  for_each_lane(group.lanes(), [&](unsigned lane) {
    const unsigned other = lane ^ bit;
    if ((group.lanes() >> other & 1) != 0) agree &= group.offset(lane) == group.offset(other);
  });
  return agree;
}

/// Wide accesses are served a half or a quarter of the warp at a time. A load serves twice as many
/// lanes if they agree in pairs. tests/counters holds the hardware's counts for these rules.
Traffic bank_traffic(AccessGroup group, Operation operation) {
  unsigned together = std::min(warp_size, bank_count * bank_bytes / group.bytes());
  if (together < warp_size && operation == Operation::load &&
      (agree_in_pairs(group, 1) || agree_in_pairs(group, 2))) {
    together *= 2;
  }
  Traffic traffic;
  for (unsigned first = 0; first < warp_size; first += together) {
    const unsigned passes =
        passes_of(group, group.lanes() & all_lanes >> (warp_size - together) << first);
    traffic.wavefronts += passes;
    traffic.conflicts += std::max(passes, 1U) - 1;
  }
  return traffic;
}

std::uint64_t global_bytes_of(const AsyncOperation& operation) {
  std::uint64_t bytes = 0;
  for (const GlobalRanges& part : operation.in_global) {
    for (const ByteRange range : part.ranges) bytes += range.bytes;
  }
  return bytes;
}

void keep_if_worst(std::optional<RequestSample>& worst, AccessGroup group, Operation operation,
                   std::uint32_t cost) {
  if (worst && worst->cost >= cost) return;
  worst = {.lanes = group.lanes(),
           .bytes = group.bytes(),
           .write = operation != Operation::load,
           .cost = cost};
  for_each_lane(group.lanes(), [&](unsigned lane) {
    worst->offsets[lane] = group.region().first + group.offset(lane);
  });
}

}  // namespace

Traffic count_traffic(AccessGroup group, Operation operation) {
  const Space space = group.region().place.space;
  Traffic traffic = space == Space::shared ? bank_traffic(group, operation) : Traffic{};
  if (space == Space::global) traffic = sector_traffic(group);
  traffic.requests = 1;
  traffic.threads = std::popcount(group.lanes());
  traffic.bytes = traffic.threads * group.bytes();
  return traffic;
}

void Profiler::on_block_end(const Block& block, BlockEnding ending) {
  if (ending != BlockEnding::finished) return;
  for (const auto& operation : block.pending.all()) {
    if (operation->access.kind != AsyncKind::bulk_store || operation->source_is_read) continue;
    ++lines_[operation->instruction.site].counters.unawaited_bulk_stores;
  }
}

void Profiler::on_instruction(const Warp& warp, const Instruction& instruction, LaneMask active,
                              LaneMask executing) {
  Counters& counters = lines_[warp.site(instruction, first_lane(active))].counters;
  counters.instructions += instruction.weight;
  counters.thread_instructions += std::uint64_t{instruction.weight} * std::popcount(active);
  if (instruction.flow == Flow::branch && instruction.guarded) {
    ++counters.branches;
    if (executing != 0 && executing != active) ++counters.divergent_branches;
  }
  if (executing == 0) return;
  if (instruction.flow == Flow::barrier) ++counters.barriers;
  if (instruction.counter == CounterKind::shuffle) ++counters.shuffles;
  if (instruction.counter == CounterKind::matrix) ++counters.matrix_operations;
  if (instruction.counter == CounterKind::multiply_add)
    counters.multiply_adds += std::popcount(executing);
}

const Traffic& Profiler::traffic_of(const Instruction& instruction, Operation operation,
                                    AccessGroup group) {
  const Space space = group.region().place.space;
  const std::uint32_t phase = group.shift % (space == Space::shared ? bank_bytes : sector_bytes);
  Cost& cost = costs_[instruction.target][phase / bank_bytes];
  if (cost.serial != group.pattern->serial || cost.phase != phase)
    cost = {group.pattern->serial, phase, count_traffic(group, operation)};
  if constexpr (verifies_fast_paths) {
    const Traffic counted = count_traffic(group, operation);
    verify(counted.sectors == cost.traffic.sectors &&
               counted.wavefronts == cost.traffic.wavefronts && counted.bytes == cost.traffic.bytes,
           "a repeated pattern costs what it did before");
  }
  return cost.traffic;
}

// Counting the shared loads instead would depend on how far the other warps run ahead of the one
// that begins the copies.
void Profiler::count_overlap(const Block& block) {
  const auto entry = newly_loading_.extract(&block);
  if (!entry) return;
  std::uint64_t& uncounted = entry.mapped();
  const PendingOperations::List& pending = block.pending.all();
  for (auto newest = pending.rbegin(); newest != pending.rend(); ++newest) {
    const AsyncOperation& operation = **newest;
    if (operation.access.kind != AsyncKind::bulk_load) continue;
    const std::uint64_t bytes = std::min(uncounted, global_bytes_of(operation));
    lines_[operation.instruction.site].counters.overlapped_bulk_load_bytes += bytes;
    uncounted -= bytes;
  }
}

void Profiler::on_access(const Warp& warp, const Instruction& instruction, const Request& request,
                         AccessGroup group) {
  if (instruction.counter == CounterKind::library_call || request.is_bulk()) return;
  const Operation operation = request.operation;
  LineProfile& line = lines_[warp.site(instruction, first_lane(group.lanes()))];
  Counters& counters = line.counters;
  const Place& place = group.region().place;
  const auto choose = [&](Traffic& loads, Traffic& stores, Traffic& atomics) -> Traffic& {
    return operation == Operation::load ? loads : operation == Operation::store ? stores : atomics;
  };
  const Traffic& traffic = traffic_of(instruction, operation, group);
  if (place.space == Space::shared) {
    choose(counters.shared_loads, counters.shared_stores, counters.shared_atomics) += traffic;
    if (operation == Operation::load && !newly_loading_.empty()) count_overlap(warp.block);
    keep_if_worst(line.worst_shared, group, operation, traffic.wavefronts);
  } else if (place.space == Space::local) {
    choose(counters.local_loads, counters.local_stores, counters.local_stores) += traffic;
  } else if (place.allocation->kind != MemoryKind::constant) {
    choose(counters.global_loads, counters.global_stores, counters.global_atomics) += traffic;
    keep_if_worst(line.worst_global, group, operation, traffic.sectors);
  }
}

void Profiler::on_wgmma(const Warp& warp, const Instruction& instruction, std::uint64_t flops) {
  Counters& counters = lines_[warp.site(instruction, 0)].counters;
  counters.wgmma_flops += flops;
  if (warp.index % warps_in_group != 0) return;
  ++counters.wgmmas;
  if (warp.warpgroup.committed > warp.warpgroup.finished) ++counters.overlapped_wgmmas;
}

void Profiler::on_bulk_copy(const Warp& warp, const Instruction& instruction, Operation operation,
                            Address /*global*/, std::uint32_t bytes) {
  Counters& counters = lines_[instruction.site].counters;
  (operation == Operation::load ? counters.bulk_load_bytes : counters.bulk_store_bytes) += bytes;
  if (operation == Operation::load) newly_loading_[&warp.block] += bytes;
}

void Profiler::add_to(Profile& profile) const {
  for (std::size_t site = 0; site < lines_.size(); ++site) {
    LineProfile line = lines_[site];
    if (line.counters.instructions == 0 && !line.worst_global && !line.worst_shared) continue;
    line.location = program_.sites[site].location;
    profile.add(line);
  }
  for (const Profiler& other : other_cores_) other.add_to(profile);
}

}  // namespace course::sim
