#include "views/kernel_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "support/text.hpp"
#include "views/limiters.hpp"
#include "views/quantities.hpp"

namespace course::views {
namespace {

using estimate::Estimate;
using estimate::KernelProfile;
using estimate::Limiter;

constexpr std::size_t label_width = 13;
constexpr std::size_t costly_lines_shown = 3;

std::string labelled(std::string_view label, const std::string& text) {
  return fmt::format("  {:{}}", label, label_width - 2) +
         support::wrap(text, label_width).substr(label_width);
}

std::string kernel_heading(const KernelProfile& kernel) {
  const std::string shape =
      fmt::format("{} of {}", support::counted(kernel.estimate.grid.count(), "block"),
                  support::counted(kernel.estimate.block.count(), "thread"));
  if (kernel.launches == 1) return fmt::format("Kernel {}, 1 launch: {}", kernel.name, shape);
  return fmt::format("Kernel {}, {} launches in {}. The longest: {}", kernel.name, kernel.launches,
                     duration_text(kernel.total_seconds), shape);
}

std::string duration_row(const KernelProfile& kernel) {
  const Estimate& estimate = kernel.estimate;
  std::string text =
      fmt::format("{} estimated for the {}, usually within {}", duration_text(estimate.seconds),
                  estimate.gpu, percent_text(estimate.usual_error));
  if (kernel.measured) {
    text += fmt::format("\n{} measured on the {}", duration_text(kernel.measured->seconds),
                        kernel.measured->gpu);
  }
  if (!estimate.is_measured) text += "\nFrom published figures, and not checked on that GPU.";
  if (estimate.sampled_blocks > 0) {
    text += fmt::format("\nFrom a sample of {}, since the grid is too large to simulate.",
                        support::counted(estimate.sampled_blocks, "block"));
  }
  return labelled("Duration", text);
}

std::string busiest_units(const Estimate& estimate) {
  std::vector<Limiter> units;
  for (std::size_t index = 0; index < estimate::limiter_names.size(); ++index) {
    if (const auto unit = static_cast<Limiter>(index); is_throughput(unit)) units.push_back(unit);
  }
  std::ranges::stable_sort(units, std::greater{},
                           [&](Limiter u) { return estimate.by_limiter[u]; });
  const auto load = [&](Limiter unit) {
    return fmt::format("{} {}", title_of(unit),
                       percent_text(std::min(1.0, estimate.by_limiter[unit] / estimate.seconds)));
  };
  return fmt::format("Busiest: {}, then {}", load(units[0]), load(units[1]));
}

std::string limiter_row(const Estimate& estimate) {
  const Limiter limiter = estimate.limiter;
  std::string text = fmt::format("{}: {}", title_of(limiter), meaning_of(limiter));
  if (limiter != Limiter::launch) text += '\n' + busiest_units(estimate);
  // No line is to blame for these.
  if (limiter == Limiter::launch || limiter == Limiter::block_launch) {
    text += "\nTry: " + advice_on(limiter, {}, estimate);
  }
  return labelled("Limiter", text);
}

bool stays_in_l2(const estimate::Bytes& bytes) { return bytes.dram < bytes.cold_dram / 2; }

std::string bytes_row(const estimate::Bytes& bytes) {
  if (bytes.least == 0 && bytes.l2 == 0) return labelled("Bytes", "None in global memory");
  std::string text =
      fmt::format("{} through DRAM and {} through L2; the least is {}", bytes_text(bytes.cold_dram),
                  bytes_text(bytes.l2), bytes_text(bytes.least));
  if (stays_in_l2(bytes))
    text += "\nThe data fits in L2, and the duration is for finding it there.";
  return labelled("Bytes", text);
}

/// The roof from the side: a slope up to the ridge, then flat. Eight cells are a factor of ten.
std::string draw_roof(double intensity_over_ridge, std::string_view precision) {
  constexpr long slope = 24;
  constexpr long flat = 12;
  const double cells = std::clamp<double>(8 * std::log10(intensity_over_ridge), -slope, flat - 1);
  const long place = slope + std::lround(std::floor(cells));
  std::string roof;
  for (long cell = 0; cell < slope + flat; ++cell) {
    roof += cell == place ? "●" : cell < slope ? "/" : "─";
  }
  return fmt::format("memory roof {} {} roof", roof, precision);
}

std::string roofline_row(const Estimate& estimate) {
  const estimate::Roofline& roofline = estimate.roofline;
  if (roofline.flops == 0) return labelled("Roofline", "No floating-point arithmetic");
  const double intensity = roofline.flops / std::max(estimate.bytes.cold_dram, 1.0);
  const double ridge = roofline.peak_flops_per_second / roofline.peak_bytes_per_second;
  const double roof = roofline.peak_flops_per_second * std::min(1.0, intensity / ridge);
  const double reached = roofline.flops / estimate.seconds;
  const auto precision = estimate::precision_names[static_cast<std::size_t>(roofline.precision)];
  return labelled(
      "Roofline",
      fmt::format("{} FLOP/byte, with the ridge at {}\n{}\n{}, which is {} of the roof at ●",
                  three_digits(intensity), three_digits(ridge),
                  draw_roof(intensity / ridge, precision), rate_text(reached, "FLOP/s"),
                  percent_text(reached / roof)));
}

std::string occupancy_bound(const estimate::Occupancy& occupancy) {
  using enum estimate::OccupancyBound;
  switch (occupancy.bound) {
    case blocks:
      return fmt::format("the {} blocks that an SM can hold", occupancy.blocks_per_sm);
    case registers:
      return fmt::format("registers: {} for each thread", occupancy.registers);
    case shared_memory:
      return fmt::format("shared memory: {} bytes for each block", occupancy.shared_bytes);
    case grid:
      return "the grid, which has too few blocks to fill the GPU";
    case warps:
      break;
  }
  return "the warps that an SM can hold";
}

std::string occupancy_row(const estimate::Occupancy& occupancy) {
  return labelled("Occupancy",
                  fmt::format("{} theoretical, {} achieved, in {} waves\nBound by {}",
                              percent_text(occupancy.theoretical), percent_text(occupancy.achieved),
                              three_digits(occupancy.waves), occupancy_bound(occupancy)));
}

sim::Counters counters_at(const sim::Profile& profile, const model::Location& location) {
  const auto line = std::ranges::find(profile.lines, location, &sim::LineProfile::location);
  return line == profile.lines.end() ? sim::Counters{} : line->counters;
}

std::string costly_lines(const KernelProfile& kernel, const SourceTexts& texts) {
  const Estimate& estimate = kernel.estimate;
  double all_lines = 0;
  for (const estimate::LineCost& line : estimate.lines) all_lines += line.seconds;
  if (all_lines == 0) return {};
  std::string text = "The costliest lines, with their shares of the work:\n";
  std::set<std::string> advised;
  for (std::size_t rank = 0; rank < std::min(costly_lines_shown, estimate.lines.size()); ++rank) {
    const auto& [location, seconds, limiter] = estimate.lines[rank];
    const double share = seconds / all_lines;
    const std::string cost = fmt::format("{}, {}", percent_text(share), title_of(limiter));
    text += location.line == 0 ? "Code without line numbers: " + cost
                               : at_location(location, cost, texts);
    text += '\n';
    // Advice on a line that costs next to nothing would only distract.
    if (share < 0.05) continue;
    const std::string advice = advice_on(limiter, counters_at(kernel.profile, location), estimate);
    if (advised.insert(advice).second) text += support::wrap("Try: " + advice, 8);
  }
  return text;
}

}  // namespace

std::string summarize_kernel(const KernelProfile& kernel, const SourceTexts& texts) {
  const Estimate& estimate = kernel.estimate;
  if (estimate.seconds == 0) {
    return support::wrap("Kernel " + kernel.name + " has no estimate: no launch ran to its end.");
  }
  return support::wrap(kernel_heading(kernel)) + duration_row(kernel) + limiter_row(estimate) +
         bytes_row(estimate.bytes) + roofline_row(estimate) + occupancy_row(estimate.occupancy) +
         costly_lines(kernel, texts);
}

}  // namespace course::views
