#include "views/progress.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace course::views {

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

std::string time_limit_advice(const std::optional<model::Progress>& progress) {
  if (progress && progress->advancing) {
    return "Its work on the GPU was still finishing, so it was slow and not stuck. Check that it "
           "makes no more launches, and no larger ones, than it needs to.";
  }
  if (progress && progress->waiting_for_host) {
    return "A kernel was polling memory, in a loop that never ends until something writes there. "
           "Check that the host sets the flag that the kernel waits for.";
  }
  return "Look for a loop that never ends.";
}

}  // namespace course::views
