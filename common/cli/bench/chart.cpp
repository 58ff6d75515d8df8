#include "cli/bench/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/terminal.hpp"
#include "support/text.hpp"
#include "views/quantities.hpp"

namespace course::cli::bench {
namespace {

constexpr std::size_t name_width = 16;
constexpr int bar_width = 20;
constexpr std::size_t count_columns = 4;

/// One contestant on one workload.
struct Row {
  const Contestant* contestant;
  const Measurement* measured;
};

std::string bar(double share) {
  static constexpr std::array parts{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const long eighths = std::clamp(std::lround(share * bar_width * 8), 1L, bar_width * 8L);
  std::string text;
  for (long i = 0; i < eighths / 8; ++i) text += "█";
  text += parts.at(eighths % 8);
  return text + std::string(bar_width - support::display_width(text), ' ');
}

/// A name that is too long for its column gets a line of its own.
std::string label(const std::string& name) {
  if (name.size() < name_width) return fmt::format("  {:{}}", name, name_width);
  return fmt::format("{}  {:{}}", support::wrap(name, 2), "", name_width);
}

std::string full_name(const Contestant& contestant) {
  if (contestant.misses.empty()) return contestant.name;
  return fmt::format("{} (misses `{}`)", contestant.name, contestant.misses);
}

std::string timing_line(const std::string& name, const Timing& timing, const Measurement& work,
                        double fastest_ms, const std::string& comparison) {
  std::string rate;
  if (work.bytes > 0) rate = views::three_digits(work.bytes / timing.median_ms / 1e6);
  if (work.flops > 0) rate = views::three_digits(work.flops / timing.median_ms / 1e9);
  // An estimate is one figure, and has no spread.
  const std::string spread = timing.calls > 1 ? fmt::format("{:.1f}%", 100 * timing.spread) : "";
  return fmt::format("{}{} {:>9} {:>7} {:>8} {:>13}\n", label(name),
                     bar(fastest_ms / timing.median_ms), views::three_digits(timing.median_ms),
                     spread, rate, comparison);
}

const Measurement* row_named(const std::vector<Row>& rows, std::string_view name) {
  const auto row = std::ranges::find(rows, name, [](Row r) -> auto& { return r.contestant->name; });
  return row == rows.end() ? nullptr : row->measured;
}

std::string draw_timings(const std::vector<Row>& rows, bool measured_on_gpu) {
  const Measurement* solution = row_named(rows, "solution");
  const Measurement* starter = row_named(rows, "starter");
  const Measurement& work = solution != nullptr ? *solution : *rows.front().measured;
  double fastest_ms = work.library.value_or(*work.answer).median_ms;
  for (const Row& row : rows) fastest_ms = std::min(fastest_ms, row.measured->answer->median_ms);

  const char* unit = work.flops > 0 ? "TFLOP/s" : work.bytes > 0 ? "GB/s" : "";
  const char* baseline = work.library ? "of library" : starter != nullptr ? "speed-up" : "";
  std::string text =
      fmt::format("  {:>{}} {:>7} {:>8} {:>13}\n", measured_on_gpu ? "median ms" : "estimated ms",
                  name_width + bar_width + 10, measured_on_gpu ? "spread" : "", unit, baseline);
  for (const auto& [contestant, measured] : rows) {
    std::string comparison;
    if (const auto share = measured->share_of_library()) {
      comparison = fmt::format("{:.1f}%", 100 * *share);
    } else if (starter != nullptr) {
      comparison =
          views::three_digits(starter->answer->median_ms / measured->answer->median_ms) + "x";
    }
    text += timing_line(full_name(*contestant), *measured->answer, work, fastest_ms, comparison);
  }
  if (work.library) {
    text += timing_line(work.library_name, *work.library, work, fastest_ms, "100.0%");
    if (work.goal > 0) {
      text += fmt::format("  The goal is {:.0f}% of {}.\n", 100 * work.goal, work.library_name);
    }
  } else if (!work.library_skipped.empty()) {
    text += support::wrap(work.library_name + ": skipped: " + work.library_skipped, 2);
  } else if (measured_on_gpu && work.library_name.starts_with("cuBLAS")) {
    text += "  To compare with cuBLAS, install it: scripts/course cublas\n";
  }
  return text;
}

/// The answers side by side, with each count that is not zero in all of them.
std::string draw_counts(const std::vector<Row>& rows) {
  constexpr std::size_t column = 13;
  std::string text = fmt::format("  {:22}", "");
  std::string key;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::string heading = full_name(*rows[i].contestant);
    if (heading.size() >= column) {
      key += support::wrap(fmt::format("[{}] {}", i + 1, heading), 2);
      heading = fmt::format("[{}]", i + 1);
    }
    text += fmt::format("{:>{}}", heading, column);
  }
  text += '\n';
  const auto& names = rows.front().measured->counts;
  for (std::size_t index = 0; index < names.size(); ++index) {
    const auto count = [&](const Row& row) { return row.measured->counts.at(index).second; };
    if (std::ranges::none_of(rows, count)) continue;
    text += fmt::format("  {:22}", names[index].first);
    for (const Row& row : rows) text += fmt::format("{:>{}}", count(row), column);
    text += '\n';
  }
  return text + key;
}

/// Contestant::cases or Contestant::estimates.
using Workloads = std::vector<Measurement> Contestant::*;

std::string draw_case(const LessonBench& lesson, Workloads workloads, std::size_t index) {
  std::vector<Row> rows;
  std::string title;
  std::string problems;
  for (const Contestant& contestant : lesson.contestants) {
    if (index >= (contestant.*workloads).size()) continue;
    const Measurement& measured = (contestant.*workloads)[index];
    title = measured.title;
    if (measured.wrong.empty()) {
      rows.push_back({&contestant, &measured});
    } else {
      const auto why = fmt::format("{}: not measured: {}", contestant.name, measured.wrong);
      problems += support::wrap(why, 2);
    }
  }
  std::string text = '\n' + title + '\n';
  if (lesson.on_gpu || workloads == &Contestant::estimates) {
    return text + (rows.empty() ? "" : draw_timings(rows, lesson.on_gpu)) + problems;
  }
  for (std::size_t first = 0; first < rows.size(); first += count_columns) {
    const auto begin = rows.begin() + static_cast<long>(first);
    const auto size = static_cast<long>(std::min(count_columns, rows.size() - first));
    text += (first > 0 ? "\n" : "") + draw_counts({begin, begin + size});
  }
  return text + problems;
}

std::string draw_cases(const LessonBench& lesson, Workloads workloads) {
  std::size_t cases = 0;
  for (const Contestant& contestant : lesson.contestants) {
    cases = std::max(cases, (contestant.*workloads).size());
  }
  std::string text;
  for (std::size_t index = 0; index < cases; ++index) text += draw_case(lesson, workloads, index);
  return text;
}

}  // namespace

std::string draw_chart(const LessonBench& lesson) {
  const std::string heading = fmt::format("Lesson {}: {}", lesson.id, lesson.title);
  const std::string device = (lesson.on_gpu ? "" : "simulated ") + lesson.device;
  const bool fits = heading.size() + device.size() < page_width;
  std::string text = fmt::format("{}{}{:>{}}\n", heading, fits ? "" : "\n", device,
                                 fits ? page_width - heading.size() : 0);
  text += draw_cases(lesson, &Contestant::cases) + draw_cases(lesson, &Contestant::estimates);
  for (const Contestant& contestant : lesson.contestants) {
    if (contestant.error.empty()) continue;
    text += fmt::format("\n  {}: not measured.\n{}", contestant.name,
                        support::wrap(support::printable(contestant.error), 4));
  }
  return text;
}

}  // namespace course::cli::bench
