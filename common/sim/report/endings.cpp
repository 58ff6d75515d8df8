#include "sim/report/endings.hpp"

#include <fmt/format.h>

#include "sim/report/names.hpp"
#include "support/text.hpp"

namespace course::sim {

std::string describe_unfinished(const Launch& launch, const ThreadsBySite& threads) {
  std::string text = fmt::format("The threads of {} were here:\n", launch.kernel->name);
  constexpr int most_lines = 8;
  int lines = 0;
  for (const auto& [site, there] : threads) {
    if (++lines > most_lines) break;
    text += fmt::format("  {}: {}, such as {}\n",
                        to_string(launch.kernel->program->sites[site].location),
                        support::counted(there.second, "thread"), name_of(there.first, launch));
  }
  return text;
}

std::string describe_enormous(const Launch& launch) {
  return fmt::format(
      "It was launched with {} blocks of {} threads. The simulator runs at most {} "
      "threads in one launch, so it stopped. "
      "Is the number of blocks right? A negative size turns into a huge one.\n",
      launch.grid.count(), launch.block.count(), max_threads_in_launch);
}

std::string describe_flood(const Launch& launch) {
  return fmt::format(
      "The kernel {} printed more than {} MiB, and the rest is left out. A GPU drops output too. "
      "Print from fewer threads.\n",
      launch.kernel->name, max_printed_bytes >> 20);
}

}  // namespace course::sim
