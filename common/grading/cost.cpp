#include "grading/cost.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <map>
#include <optional>
#include <utility>

#include "grading/check.hpp"
#include "support/text.hpp"
#include "views/profile.hpp"

namespace course::grading {
namespace {

/// A total or a flag may visit the host, and a table or a few zeros may come from it. Data may not.
constexpr std::size_t most_bytes_to_host = 64;
constexpr std::size_t most_bytes_from_host = 64 << 10;
constexpr std::size_t costly_lines_shown = 3;

std::string figure(double value) {
  const std::string text =
      value >= 1000 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
  return text == "1" ? "1.0" : text;  // A plural follows.
}

void keep_worse(std::optional<sim::RequestSample>& kept,
                const std::optional<sim::RequestSample>& other) {
  if (other && (!kept || other->cost > kept->cost)) kept = other;
}

void reject_host_work(const Observation& run) {
  for (const auto& [direction, allowed] :
       {std::pair{Direction::device_to_host, most_bytes_to_host},
        std::pair{Direction::host_to_device, most_bytes_from_host}}) {
    std::size_t bytes = 0;
    for (const Call& copy : run.copies(direction)) {
      bytes += copy.bytes;
      if (bytes <= allowed) continue;
      fail(at_line(copy.file, copy.line, "data travels between the GPU and the host.") +
           "\nA copy between them is far slower than the GPU's own memory. Do all of the work "
           "in kernels, and leave the result on the GPU.");
    }
  }
}

std::string draw_worst(const sim::LineProfile& line, Draw draw) {
  if (draw == Draw::sectors && line.worst_global) return views::draw_sectors(*line.worst_global);
  if (draw == Draw::banks && line.worst_shared) return views::draw_banks(*line.worst_shared);
  return {};
}

/// The lines that make up most of a count, the costliest first, and the picture of that one.
std::string blame(const Cost& cost, const Mark& target) {
  const auto count_of = [&](const sim::LineProfile& line) { return target.count(line.counters); };
  std::vector<sim::LineProfile> lines = cost.lines;
  std::ranges::stable_sort(lines, std::greater{}, count_of);
  lines.resize(std::min(lines.size(), costly_lines_shown));

  std::string text;
  for (const sim::LineProfile& line : lines) {
    const double share = count_of(line) / target.count(cost.total);
    if (share < 0.1 && !text.empty()) break;
    const std::string costs =
        fmt::format("costs {} ({:.0f}%)", figure(count_of(line) / target.per), 100 * share);
    text += '\n' + at_line(line.location.file, line.location.line, costs);
  }
  const std::string picture = lines.empty() ? "" : draw_worst(lines.front(), target.draw);
  if (!picture.empty()) text += "\n\n" + picture.substr(0, picture.find_last_not_of('\n') + 1);
  return text;
}

}  // namespace

Cost cost_of(const std::function<void()>& code) {
  Observation run = observe(code, {.counters = true});
  require_no_findings();
  require_work_on_gpu(run);
  return cost_of(std::move(run));
}

void require_work_on_gpu(const Observation& run) {
  REQUIRE_OR_SAY(!run.launches().empty(), "No kernel was launched. Do the work on the GPU.");
  reject_host_work(run);
}

Cost cost_of(Observation run) {
  Cost cost{.run = std::move(run)};
  const std::vector<Call> launches = cost.run.launches();
  std::map<sim::Location, sim::LineProfile> lines;
  for (const Call& call : launches) {
    const Launch& launch = *call.launch;
    const auto [x, y, z] = launch.grid;
    cost.blocks = std::max(cost.blocks, std::uint64_t{x} * y * z);
    cost.total += launch.profile.total;
    for (const sim::LineProfile& line : launch.profile.lines) {
      sim::LineProfile& merged = lines[line.location];
      merged.location = line.location;
      merged.counters += line.counters;
      keep_worse(merged.worst_global, line.worst_global);
      keep_worse(merged.worst_shared, line.worst_shared);
    }
  }
  for (auto& [location, line] : lines) cost.lines.push_back(std::move(line));
  return cost;
}

bool misses(const Cost& cost, const Mark& target) {
  return target.count(cost.total) > target.at_most * target.per;
}

void require_mark(const Cost& cost, const Mark& target) {
  const double count = target.count(cost.total);
  const double value = count == 0 ? 0 : count / target.per;
  const std::string result = fmt::format("{} {}; the target is {} or less.", figure(value),
                                         target.what, figure(target.at_most));
  REQUIRE_OR_SAY(value <= target.at_most, "{}{}\n\n{}", result, blame(cost, target), target.advice);
  note(result);
}

void require_coalesced(const Cost& cost, double at_most, const std::string& advice) {
  for (const auto& [kind, traffic] : {std::pair{"loaded", &Counters::global_loads},
                                      std::pair{"stored", &Counters::global_stores}}) {
    // A few lone words, such as each block's total, cannot be coalesced and cost nothing.
    const std::uint64_t all = cost.total.global_loads.sectors + cost.total.global_stores.sectors;
    if ((cost.total.*traffic).sectors * 20 <= all) continue;
    require_mark(cost, {.what = fmt::format("sectors for each 32 bytes {}", kind),
                        .count = [&](const Counters& c) { return (c.*traffic).sectors; },
                        .per = static_cast<double>((cost.total.*traffic).bytes) / 32,
                        .at_most = at_most,
                        .draw = Draw::sectors,
                        .advice = advice});
  }
}

void require_few_bank_conflicts(const Cost& cost, double at_most, const std::string& advice) {
  for (const auto& [kind, traffic] : {std::pair{"loads", &Counters::shared_loads},
                                      std::pair{"stores", &Counters::shared_stores}}) {
    const sim::Traffic& total = cost.total.*traffic;
    if (total.requests == 0) continue;
    require_mark(cost, {.what = fmt::format("times the passes that shared {} need", kind),
                        .count = [&](const Counters& c) { return (c.*traffic).wavefronts; },
                        .per = static_cast<double>(total.wavefronts - total.conflicts),
                        .at_most = at_most,
                        .draw = Draw::banks,
                        .advice = advice});
  }
}

void require_blocks(const Cost& cost, std::uint64_t at_least) {
  REQUIRE_OR_SAY(cost.blocks >= at_least,
                 "The largest launch has {}; the target is {} or more.\n"
                 "A block runs on one multiprocessor, so most of the GPU would stand idle.",
                 support::counted(cost.blocks, "block"), at_least);
}

}  // namespace course::grading
