#include "sim/children/outcome.hpp"

#include <algorithm>
#include <utility>

#include "sim/children/conflict.hpp"
#include "sim/report/endings.hpp"

namespace course::sim {

Observer& Outcome::footprint_recorder(const Kernel& kernel) {
  const auto [entry, added] = recorders_.try_emplace(&kernel, *kernel.program);
  if (added) kernels_.push_back(&kernel);
  return entry->second;
}

void Outcome::add_transfer(const Location& line, Allocation& allocation, std::size_t offset,
                           std::size_t bytes, bool write) {
  result_.global_bytes += bytes;
  if (!root_.want_footprint) return;
  std::vector<Location>& lines = transfers_.footprint_locations;
  const auto index = static_cast<std::uint32_t>(std::ranges::find(lines, line) - lines.begin());
  if (index == lines.size()) lines.push_back(line);
  transfers_.footprint.push_back({&allocation, offset, bytes, write, false, index});
}

void Outcome::add_grid(const Work& work, LaunchResult grid) {
  for (Finding& finding : grid.findings) add(std::move(finding), &work);
  for (model::Diagnostic& note : grid.notes) add(std::move(note));
  if (result_.output.size() <= max_printed_bytes) {
    result_.output += grid.output;
    if (result_.output.size() > max_printed_bytes) result_.error_output += describe_flood(root_);
  }
  result_.warp_instructions += grid.warp_instructions;
  result_.global_bytes += grid.global_bytes;
  result_.longest_block_cycles += grid.longest_block_cycles;
  if (work.parent == nullptr) {
    result_.profile = std::move(grid.profile);
  } else if (grid.profile) {
    for (const LineProfile& line : grid.profile->lines) result_.profile->add(line);
  }
  // An assertion's text is the GPU's own, and a stopped grid's is a list.
  const bool needs_origin = work.parent != nullptr && grid.fault != Fault::none &&
                            grid.fault != Fault::assertion && grid.fault != Fault::stopped;
  fail(grid.fault, grid.error_output + (needs_origin ? describe_origin(work) : ""));
}

void Outcome::fail(Fault fault, const std::string& last_words) {
  result_.fault = fault;
  result_.error_output += last_words;
}

void Outcome::add(model::Diagnostic diagnostic, const Work* in_work) {
  const bool is_finding = diagnostic.severity() == model::Severity::finding;
  if (!seen_.emplace(diagnostic.kind, is_finding, diagnostic.locations).second) return;
  if (is_finding && in_work != nullptr && in_work->parent != nullptr)
    diagnostic.detail += ' ' + describe_origin(*in_work);
  (is_finding ? result_.findings : result_.notes).push_back(std::move(diagnostic));
}

void Outcome::add_races(std::vector<model::Diagnostic> races) {
  std::vector<Finding> others = std::exchange(result_.findings, {});
  for (model::Diagnostic& race : races) add(std::move(race));
  // Whoever reads too early may find that nothing has been written yet.
  const bool has_race = !result_.findings.empty();
  for (Finding& finding : others) {
    if (!has_race || finding.kind != FindingKind::uninitialized)
      result_.findings.push_back(std::move(finding));
  }
}

void Outcome::add_footprint(const LaunchResult& part) {
  const auto first_line = static_cast<std::uint32_t>(result_.footprint_locations.size());
  std::ranges::copy(part.footprint_locations, std::back_inserter(result_.footprint_locations));
  for (FootprintRange range : part.footprint) {
    range.location += first_line;
    if (!is_parameter_buffer(*range.allocation)) result_.footprint.push_back(range);
  }
}

// The root's lines come first, so that they keep the numbers that HostSharing knows them by.
LaunchResult Outcome::finish() {
  for (const Kernel* kernel : kernels_) {
    LaunchResult part;
    recorders_.at(kernel).add_to(part);
    add_footprint(part);
  }
  add_footprint(transfers_);
  return std::move(result_);
}

}  // namespace course::sim
