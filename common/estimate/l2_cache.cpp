#include "estimate/l2_cache.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace course::estimate {
namespace {

constexpr unsigned epochs = sim::epochs_in_launch;

std::uint64_t epochs_of(const sim::SampledLine& line) {
  return line.used[0] | line.used[1] | line.used[2] | line.used[3];
}

/// Calls `visit(epoch, gap)` for each epoch in which the line is used. `gap` counts the epochs
/// since its last use, which for its first use was in the launch before.
void for_each_use(const sim::SampledLine& line, const auto& visit) {
  std::uint64_t left = epochs_of(line);
  int last = int(std::bit_width(left)) - 1 - int(epochs);
  for (; left != 0; left &= left - 1) {
    const int epoch = std::countr_zero(left);
    visit(unsigned(epoch), unsigned(epoch - std::exchange(last, epoch)));
  }
}

/// A number for each epoch, and for each gap from 0 to a whole launch.
using ByEpochAndGap = std::vector<std::array<double, epochs + 1>>;

/// The reuse distances: the bytes of different lines that are used in the `gap` epochs up to each.
ByEpochAndGap reuse_distances(const std::vector<sim::SampledLine>& lines) {
  ByEpochAndGap with_longer_gap(epochs), distances(epochs);
  for (const sim::SampledLine& line : lines) {
    for_each_use(line, [&](unsigned epoch, unsigned gap) {
      with_longer_gap[epoch][gap - 1] += line.weight * sim::cache_line_bytes;
    });
  }
  for (auto& bytes : with_longer_gap) {
    for (unsigned gap = epochs; gap > 0; --gap) bytes[gap - 1] += bytes[gap];
  }
  // A line counts at its first use in the window, where its gap reaches back beyond the start.
  for (unsigned start = 0; start < epochs; ++start) {
    double bytes = 0;
    for (unsigned gap = 1; gap <= epochs; ++gap) {
      const unsigned epoch = (start + gap) % epochs;
      distances[epoch][gap] = bytes += with_longer_gap[epoch][gap - 1];
    }
  }
  return distances;
}

/// L2 reads sectors in pairs.
unsigned with_partners(unsigned sectors) {
  return sectors | (sectors & 0b0101) << 1 | (sectors & 0b1010) >> 1;
}

/// Follows one line through a launch. `evicted(epoch, gap)` is the chance that it has left L2 by
/// the time of a use. `move(sectors, chance, is_write)` is told what DRAM then moves.
void follow_line(const sim::SampledLine& line, const auto& evicted, const auto& move) {
  const unsigned read = sim::sectors_holding(line.read_words),
                 written = sim::sectors_holding(line.written_words),
                 partly_written = written & sim::sectors_holding(~line.written_words);
  // For each sector, the chance that it is in L2, and that it is there and has been written.
  std::array<double, sim::sectors_in_line> present{}, dirty{};
  bool is_first = true;
  for_each_use(line, [&](unsigned epoch, unsigned gap) {
    const double stays = 1 - evicted(epoch, gap, is_first);
    unsigned used = 0;
    for (unsigned sector = 0; sector < sim::sectors_in_line; ++sector) {
      if (is_first) present[sector] = dirty[sector] = 1;
      present[sector] *= stays;
      dirty[sector] *= stays;
      used |= (line.used[sector] >> epoch & 1) << sector;
    }
    is_first = false;
    const auto bring = [&](auto& chances, unsigned sectors, bool is_write) {
      double missing = 0;
      for (unsigned sector = 0; sector < sim::sectors_in_line; ++sector) {
        if ((sectors >> sector & 1) != 0) missing += 1 - std::exchange(chances[sector], 1);
      }
      if (missing > 0) move(std::popcount(sectors), missing / std::popcount(sectors), is_write);
    };
    // A sector that is written only in part must be read, to fill in the rest.
    bring(present, with_partners(used & read) | (used & partly_written), false);
    if ((line.written >> epoch & 1) != 0) bring(dirty, used & written, true);
  });
}

/// For each instruction, the share of its lines that are far from the request's line before them.
std::vector<double> scattered_shares(const sim::Activity& activity) {
  constexpr std::uint64_t lines_in_page = 16;
  std::vector<double> far(activity.instructions.size()), all(far.size());
  for (std::size_t index = 1; index < activity.trace.size(); ++index) {
    const sim::TracedAccess &before = activity.trace[index - 1], &access = activity.trace[index];
    ++all[access.instruction];
    if (access.warp == before.warp && access.time == before.time &&
        access.line - before.line > lines_in_page)
      ++far[access.instruction];
  }
  for (std::size_t index = 0; index < far.size(); ++index) far[index] /= std::max(all[index], 1.0);
  return far;
}

}  // namespace

double chance_of_eviction(double bytes_since, const Rates& rates) {
  const double share = bytes_since / rates.gpu->l2_cache_bytes;
  return std::clamp((share - rates.l2_keeps_all) / (rates.l2_keeps_none - rates.l2_keeps_all), 0.0,
                    1.0);
}

L2Misses replay_in_l2(const sim::Activity& activity, const Rates& rates) {
  const ByEpochAndGap distances = reuse_distances(activity.lines);
  const auto when_warm = [&](unsigned epoch, unsigned gap, bool /*is_first*/) {
    return chance_of_eviction(distances[epoch][gap], rates);
  };
  const auto when_cold = [&](unsigned epoch, unsigned gap, bool is_first) {
    return is_first ? 1 : when_warm(epoch, gap, is_first);
  };
  const std::vector<double> scattered = scattered_shares(activity);
  L2Misses misses{std::vector<DramTraffic>(activity.instructions.size())};
  for (const sim::SampledLine& line : activity.lines) {
    misses.least_bytes +=
        line.weight * 4 * (std::popcount(line.read_words) + std::popcount(line.written_words));
    follow_line(line, when_cold, [&](int sectors, double chance, bool /*is_write*/) {
      misses.cold_bytes += line.weight * chance * sectors * sector_bytes;
    });
    follow_line(line, when_warm, [&](int sectors, double chance, bool is_write) {
      const std::uint32_t source = is_write || line.read_words == 0 ? line.writer : line.reader;
      DramTraffic& traffic = misses.by_instruction[source];
      const double lines = line.weight * chance, bytes = sectors * sector_bytes;
      traffic.bytes += lines * bytes;
      (is_write ? traffic.write_cost : traffic.read_cost) +=
          lines * std::max(bytes, std::lerp(rates.dram_least_bytes, rates.dram_scattered_bytes,
                                            scattered[source]));
      if (!is_write) traffic.lines_read += lines;
    });
  }
  return misses;
}

}  // namespace course::estimate
