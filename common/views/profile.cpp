#include "views/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "support/text.hpp"
#include "views/counter_tables.hpp"
#include "views/kernel_summary.hpp"
#include "views/limiters.hpp"
#include "views/quantities.hpp"

namespace course::views {
namespace {

constexpr std::uint64_t sector_bytes = 32;
constexpr std::uint64_t word_bytes = 4;
constexpr std::size_t bank_count = 32;

std::set<std::uint64_t> words_of(const sim::RequestSample& request) {
  std::set<std::uint64_t> words;
  for (std::size_t lane = 0; lane < request.offsets.size(); ++lane) {
    if ((request.lanes >> lane & 1U) == 0) continue;
    for (std::uint64_t byte = 0; byte < request.bytes; byte += word_bytes) {
      words.insert((request.offsets[lane] + byte) / word_bytes);
    }
  }
  return words;
}

std::uint64_t useful_bytes(const sim::RequestSample& request) {
  std::set<std::uint64_t> offsets;
  for (std::size_t lane = 0; lane < request.offsets.size(); ++lane) {
    if ((request.lanes >> lane & 1U) != 0) offsets.insert(request.offsets[lane]);
  }
  return offsets.size() * request.bytes;
}

std::uint64_t excessive_sectors(const sim::LineProfile& line) {
  const sim::Traffic traffic = global_traffic(line.counters);
  return traffic.sectors - std::min(traffic.sectors, traffic.ideal_sectors);
}

std::uint64_t bank_conflicts(const sim::LineProfile& line) {
  return shared_traffic(line.counters).conflicts;
}

std::string worst_global_request(const sim::Profile& profile, const SourceTexts& texts) {
  if (global_traffic(profile.total).requests == 0) return {};
  const auto& line = *std::ranges::max_element(profile.lines, {}, excessive_sectors);
  if (excessive_sectors(line) == 0) return "\nEvery global request is coalesced.\n";
  if (!line.worst_global) return {};
  return fmt::format("\n{}\n{}\n",
                     at_location(line.location, "its costliest global request", texts),
                     draw_sectors(*line.worst_global));
}

std::string worst_shared_request(const sim::Profile& profile, const SourceTexts& texts) {
  if (shared_traffic(profile.total).requests == 0) return {};
  const auto& line = *std::ranges::max_element(profile.lines, {}, bank_conflicts);
  if (bank_conflicts(line) == 0) return "\nNo shared request has a bank conflict.\n";
  if (!line.worst_shared) return {};
  return fmt::format("\n{}\n{}\n",
                     at_location(line.location, "its costliest shared request", texts),
                     draw_banks(*line.worst_shared));
}

/// One row for each kernel, the costliest first.
std::string kernel_overview(const std::vector<estimate::KernelProfile>& kernels) {
  double all = 0;
  for (const auto& kernel : kernels) all += kernel.total_seconds;
  constexpr auto row = "{:>10} {:>6} {:>9}  {:24} {}\n";
  std::string text = '\n' + fmt::format(row, "estimated", "share", "launches", "limiter", "kernel");
  for (const auto& kernel : kernels) {
    if (kernel.total_seconds == 0) continue;
    text += fmt::format(row, duration_text(kernel.total_seconds),
                        percent_text(kernel.total_seconds / all), kernel.launches,
                        title_of(kernel.estimate.limiter), kernel.name);
  }
  return text;
}

}  // namespace

std::string draw_sectors(const sim::RequestSample& request) {
  constexpr std::uint64_t words_per_sector = sector_bytes / word_bytes;
  constexpr std::size_t per_row = 4;
  constexpr std::size_t most_shown = 2 * per_row;
  const auto words = words_of(request);
  std::set<std::uint64_t> sectors;
  for (const auto word : words) sectors.insert(word / words_per_sector);

  std::string text = fmt::format("One warp {} {} bytes, and moves {} of 32 bytes to do so:",
                                 request.write ? "writes" : "reads", useful_bytes(request),
                                 support::counted(sectors.size(), "sector"));
  std::size_t shown = 0;
  for (const auto sector : sectors) {
    if (shown == most_shown) break;
    text += fmt::format("{}{:>7} ", shown++ % per_row == 0 ? "\n " : "", sector * sector_bytes);
    for (std::uint64_t word = 0; word < words_per_sector; ++word) {
      text += words.contains(sector * words_per_sector + word) ? "█" : "·";
    }
  }
  if (sectors.size() > shown) text += fmt::format("\n  and {} more", sectors.size() - shown);
  return text + "\n  █ used  · moved but not used  (4 bytes each; numbers are offsets)";
}

std::string draw_banks(const sim::RequestSample& request) {
  constexpr std::size_t tallest = 4;
  std::array<std::size_t, bank_count> depth{};
  for (const auto word : words_of(request)) ++depth[word % bank_count];
  const std::size_t deepest = std::ranges::max(depth);

  std::string text = fmt::format(
      "{} of one warp {} {} bytes each. The busiest bank serves {}, one at a time:",
      support::counted(static_cast<std::size_t>(std::popcount(request.lanes)), "thread"),
      request.write ? "write" : "read", request.bytes, support::counted(deepest, "word"));
  for (std::size_t row = std::min(deepest, tallest); row > 0; --row) {
    const bool cut = row == tallest - 1 && deepest > tallest;
    const std::size_t level = row == tallest ? deepest : row;
    std::string line = fmt::format("  {:>4} ", cut ? "" : std::to_string(level));
    for (const auto words : depth) {
      line += words < level ? (row == 1 ? "· " : "  ") : (cut ? ": " : "█ ");
    }
    text += "\n" + line.substr(0, line.find_last_not_of(' ') + 1);
  }
  return text + "\n  bank 0       4       8       12      16      20      24      28";
}

std::vector<estimate::KernelProfile> with_distinct_names(
    const std::vector<estimate::KernelProfile>& kernels) {
  std::map<std::string, int> uses;
  for (const auto& kernel : kernels) ++uses[kernel.name];
  std::vector<estimate::KernelProfile> renamed = kernels;
  for (auto& kernel : renamed) {
    if (uses[kernel.name] == 1) continue;
    kernel.name = kernel.full_name.substr(kernel.full_name.starts_with("void ") ? 5 : 0);
  }
  return renamed;
}

std::string describe_profile(const std::vector<estimate::KernelProfile>& kernels,
                             const SourceTexts& texts) {
  std::vector<estimate::KernelProfile> shown = with_distinct_names(kernels);
  std::ranges::stable_sort(shown, std::greater{}, &estimate::KernelProfile::total_seconds);
  std::string text = shown.size() > 1 ? kernel_overview(shown) : "";
  for (const auto& kernel : shown) text += '\n' + summarize_kernel(kernel, texts);
  for (const auto& kernel : shown) {
    const char* part = kernel.estimate.sampled_blocks > 0 ? "a sample of " : "";
    text += fmt::format("\nCounters of {}, over {}{} launch{}. Ideals are in brackets.\n",
                        kernel.name, part, kernel.launches, kernel.launches == 1 ? "" : "es");
    text += counter_tables(kernel.profile) + worst_global_request(kernel.profile, texts) +
            worst_shared_request(kernel.profile, texts);
  }
  return text;
}

}  // namespace course::views
