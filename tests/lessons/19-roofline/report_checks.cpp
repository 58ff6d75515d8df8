#include <algorithm>

#include "figures.hpp"
#include "support/scan.hpp"

using namespace course::grading;
namespace support = course::support;

namespace {

void require_reading(std::string_view key, double expected, std::string_view advice) {
  require_figure("readings.txt", key, expected, 0.05, advice);
}

/// The value in the kernel's first row that has this name and unit.
double metric(std::string_view kernel, const std::string& name_and_unit) {
  const std::string report = support::single_spaced(answer_text("report.txt"));
  return std::stod(
      support::replace_all(std::string(support::first_word(support::after(
                               support::after(report, kernel), ' ' + name_and_unit + ' '))),
                           ",", ""));
}

void require_word(std::string_view key, std::initializer_list<std::string_view> spellings,
                  std::string_view advice) {
  const Entry entry = sheet_entry("readings.txt", key);
  if (std::ranges::count(spellings, support::lowercase(entry.value)) == 0) {
    entry.reject(fmt::format("`{}` is not what the report says.\n{}", key, advice));
  }
  SUCCEED();
}

}  // namespace

TEST_CASE_METHOD(Check, "the report is read rightly", "[readings][step:5]") {
  require_reading("track_dram_percent", metric("add_track", "DRAM Throughput %"),
                  "Look in that kernel's section `GPU Speed Of Light Throughput`.");
  require_reading(
      "track_megabytes",
      metric("add_track", "Memory Throughput Tbyte/s") * metric("add_track", "Duration us"),
      "Multiply its `Duration` by the `Memory Throughput` that is given in bytes per second.");
  require_word("curve_pipe", {"fp64", "fp64 pipe", "fp64 pipeline"},
               "Read the remark below `Compute Workload Analysis`.");
  require_word("curve_occupancy_bound", {"registers", "register", "block limit registers"},
               "The smallest of the rows `Block Limit` decides.");
  require_reading(
      "sums_occupancy_percent", metric("sum_columns", "Achieved Occupancy %"),
      "Look in that kernel's section `Occupancy`, and do not take the theoretical one.");
  require_figure("readings.txt", "sums_idle_sms",
                 metric("sum_columns", "# SMs SM") - metric("sum_columns", "Grid Size"), 0,
                 "A block runs on one SM. Compare `Grid Size` with `# SMs`.");
}

TEST_CASE_METHOD(Check, "embeds sm_86 and compute_75 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_86", "compute_75"}));
}
