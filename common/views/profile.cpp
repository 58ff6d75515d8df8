#include "views/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "support/files.hpp"
#include "support/text.hpp"
#include "views/finding.hpp"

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

std::uint64_t sum(const sim::Counters& counters, std::uint64_t sim::Traffic::* field, bool global) {
  return global ? counters.global_loads.*field + counters.global_stores.*field +
                      counters.global_atomics.*field
                : counters.shared_loads.*field + counters.shared_stores.*field +
                      counters.shared_atomics.*field;
}

std::string or_dash(std::uint64_t count) { return count == 0 ? "-" : std::to_string(count); }

std::string counter_row(std::string_view label, const sim::Counters& counters) {
  const auto requests = sum(counters, &sim::Traffic::requests, true);
  const auto sectors = static_cast<double>(sum(counters, &sim::Traffic::sectors, true));
  return fmt::format(
      "{:>5} {:>12} {:>10} {:>8} {:>10} {:>10} {:>9} {:>9}\n", label, counters.instructions,
      or_dash(requests),
      requests == 0 ? "-" : fmt::format("{:.1f}", sectors / static_cast<double>(requests)),
      or_dash(sum(counters, &sim::Traffic::requests, false)),
      or_dash(sum(counters, &sim::Traffic::conflicts, false)), or_dash(counters.divergent_branches),
      or_dash(counters.global_atomics.threads + counters.shared_atomics.threads));
}

// Sectors beyond those that the bytes asked for would fill, were they side by side.
std::uint64_t spare_sectors(const sim::LineProfile& line) {
  if (!line.worst_global) return 0;
  const auto moved = sum(line.counters, &sim::Traffic::sectors, true);
  const auto needed = std::max(sum(line.counters, &sim::Traffic::bytes, true) / sector_bytes,
                               sum(line.counters, &sim::Traffic::requests, true));
  return moved - std::min(moved, needed);
}

std::string worst_requests(const sim::Profile& profile) {
  if (profile.lines.empty()) return {};
  std::string text;
  const auto& global = *std::ranges::max_element(profile.lines, {}, [](const auto& line) {
    return std::pair(line.worst_global.has_value(), spare_sectors(line));
  });
  if (global.worst_global) {
    text += fmt::format("\n{}\n{}\n", at_location(global.location, "its costliest global request"),
                        draw_sectors(*global.worst_global));
  }
  const auto& shared = *std::ranges::max_element(profile.lines, {}, [](const auto& line) {
    return std::pair(line.worst_shared.has_value(),
                     sum(line.counters, &sim::Traffic::conflicts, false));
  });
  if (shared.worst_shared) {
    text += fmt::format("\n{}\n{}\n", at_location(shared.location, "its costliest shared request"),
                        draw_banks(*shared.worst_shared));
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

std::string describe_profile(const estimate::KernelProfile& kernel) {
  const sim::Profile& profile = kernel.profile;
  std::string text = fmt::format(
      "Kernel {}, {} launch{}. These are counts, not times.\n"
      "              warp     global  sectors     shared       bank divergent\n"
      " line instructions   requests     each   requests  conflicts  branches   atomics\n",
      kernel.name, kernel.launches, kernel.launches == 1 ? "" : "es");
  std::string file;
  for (const auto& line : profile.lines) {
    if (line.location.file != file) {
      file = line.location.file;
      text += std::filesystem::path(file).filename().string() + "\n";
    }
    text += counter_row(or_dash(static_cast<std::uint64_t>(line.location.line)), line.counters);
  }
  return text + counter_row("all", profile.total) + worst_requests(profile);
}

}  // namespace course::views
