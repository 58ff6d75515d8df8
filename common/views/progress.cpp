#include "views/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/text.hpp"

namespace course::views {
namespace {

/// Rounds up to two digits, which is as much as a projection is good for.
double roughly(double number) {
  const double unit = std::pow(10, std::max(0.0, std::floor(std::log10(number)) - 1));
  return std::ceil(number / unit) * unit;
}

std::string duration_of(double seconds) {
  constexpr double minute = 60, hour = 60 * minute;
  if (seconds < 3 * minute) return fmt::format("{:.0f} s", roughly(seconds));
  if (seconds < 3 * hour) return fmt::format("{:.0f} minutes", roughly(seconds / minute));
  return fmt::format("{:.0f} hours", roughly(seconds / hour));
}

}  // namespace

std::string describe(const model::Progress& progress) {
  if (progress.launches == 0) return {};
  std::string text =
      fmt::format("{} of the {} {} made so far had finished", progress.finished_launches,
                  progress.launches, progress.launches == 1 ? "launch" : "launches");
  if (progress.blocks != 0) {
    text += fmt::format(", and the kernel under way had finished {} of its {}",
                        progress.finished_blocks, support::counted(progress.blocks, "block"));
  }
  return text + ".";
}

std::string describe_projection(const std::string& kernel, double projected_seconds,
                                double allowed_seconds) {
  constexpr double reserve = 1.5;
  return fmt::format(
      "note: at this pace the run needs about {}, and its time limit is {:g} s\n"
      "  It is now in {}. The simulator is much slower than a GPU, and finds most mistakes just as "
      "well at a small size.\n"
      "  Try a size, or a number of repetitions, that gives 1/{:.0f} of the work or less. To run "
      "it "
      "all, use --timeout {:.0f}. This run goes on until its limit.",
      duration_of(projected_seconds), allowed_seconds, kernel,
      roughly(reserve * projected_seconds / allowed_seconds), roughly(reserve * projected_seconds));
}

std::string time_limit_advice(const std::optional<model::Progress>& progress) {
  if (progress && progress->advancing) {
    return "Its work on the GPU was still finishing, so it was slow and not stuck. Check that it "
           "makes no more launches, and no larger ones, than it needs to.";
  }
  if (progress && progress->waiting_for_host) {
    return "A kernel was polling memory, in a loop that never ends until something writes there. "
           "Check that the host sets the flag that the kernel waits for.";
  }
  if (progress && progress->blocks == 0) {
    return "No kernel was running. Look for slow work on the host, such as a large reference "
           "result, or for a loop there that never ends.";
  }
  return "Look for a loop that never ends.";
}

}  // namespace course::views
