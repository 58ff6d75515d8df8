#include "views/counter_tables.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <functional>

#include "views/limiters.hpp"

namespace course::views {
namespace {

using sim::Counters;
using Cells = std::vector<std::string>;

std::string count_cell(std::uint64_t count) { return count == 0 ? "-" : std::to_string(count); }

std::string ratio_cell(std::uint64_t count, std::uint64_t per) {
  return per == 0 ? "-"
                  : fmt::format("{:.1f}", static_cast<double>(count) / static_cast<double>(per));
}

std::string with_ideal(std::uint64_t count, std::uint64_t ideal, std::uint64_t per) {
  return fmt::format("{} {:>6}", ratio_cell(count, per), '(' + ratio_cell(ideal, per) + ')');
}

std::string table_row(std::string_view label, const Cells& cells) {
  std::string text = fmt::format("{:>4}", label);
  for (const std::string& cell : cells) text += fmt::format("{:>19}", cell);
  return text + '\n';
}

/// `cells_of` gives no cells for a line that has no place in this table.
std::string line_table(const sim::Profile& profile, std::string_view title, const Cells& headings,
                       const std::function<Cells(const Counters&)>& cells_of) {
  if (cells_of(profile.total).empty()) return {};
  std::string text = fmt::format("\n{}\n{}", title, table_row("line", headings));
  std::string file;
  for (const sim::LineProfile& line : profile.lines) {
    const Cells cells = cells_of(line.counters);
    if (cells.empty()) continue;
    if (line.location.file != file) {
      file = line.location.file;
      text += std::filesystem::path(file).filename().string() + '\n';
    }
    text += table_row(count_cell(static_cast<std::uint64_t>(line.location.line)), cells);
  }
  return text + table_row("all", cells_of(profile.total));
}

Cells instruction_cells(const Counters& counters) {
  if (counters.instructions == 0) return {};
  return {count_cell(counters.instructions),
          ratio_cell(counters.thread_instructions, counters.instructions),
          count_cell(counters.divergent_branches), count_cell(counters.barriers)};
}

Cells global_cells(const Counters& counters) {
  const sim::Traffic traffic = global_traffic(counters);
  if (traffic.requests == 0) return {};
  return {count_cell(traffic.requests),
          with_ideal(traffic.sectors, traffic.ideal_sectors, traffic.requests),
          count_cell(traffic.sectors - std::min(traffic.sectors, traffic.ideal_sectors)),
          count_cell(counters.global_atomics.threads)};
}

Cells shared_cells(const Counters& counters) {
  const sim::Traffic traffic = shared_traffic(counters);
  if (traffic.requests == 0) return {};
  return {count_cell(traffic.requests),
          with_ideal(traffic.wavefronts, traffic.wavefronts - traffic.conflicts, traffic.requests),
          count_cell(traffic.conflicts), count_cell(counters.shared_atomics.threads)};
}

Cells local_cells(const Counters& counters) {
  const sim::Traffic traffic = local_traffic(counters);
  if (traffic.requests == 0) return {};
  return {count_cell(traffic.requests), count_cell(traffic.bytes)};
}

Cells bulk_cells(const Counters& counters) {
  if (counters.bulk_load_bytes + counters.bulk_store_bytes == 0) return {};
  return {count_cell(counters.bulk_load_bytes), count_cell(counters.bulk_store_bytes)};
}

}  // namespace

std::string counter_tables(const sim::Profile& profile) {
  return line_table(profile, "Instructions",
                    {"warp instructions", "active lanes (32)", "divergent (0)", "barriers"},
                    instruction_cells) +
         line_table(profile, "Global memory",
                    {"requests", "sectors/req", "excessive (0)", "atomics"}, global_cells) +
         line_table(profile, "Shared memory",
                    {"requests", "wavefronts/req", "bank conflicts (0)", "atomics"}, shared_cells) +
         line_table(profile, "Local memory", {"requests (0)", "bytes (0)"}, local_cells) +
         line_table(profile, "Bulk copies", {"bytes loaded", "bytes stored"}, bulk_cells);
}

}  // namespace course::views
