#include "sim/report/race_limits.hpp"

#include <fmt/format.h>

#include "sim/report/names.hpp"

namespace course::sim {
namespace {

const char* what_happened(RaceCheckLimit limit) {
  switch (limit) {
    case RaceCheckLimit::ticks:
      return "a block passed more barriers and fences than can be counted, and its later accesses "
             "were not checked";
    case RaceCheckLimit::clocks:
      return "its fences and atomics ordered more threads than can be remembered, and its later "
             "accesses were not checked";
    case RaceCheckLimit::readers:
      return "more threads read the same data than can be remembered, so a write was compared with "
             "only some of them";
    case RaceCheckLimit::records:
      return "it made more scattered accesses than can be remembered in full, so some could not be "
             "compared";
    case RaceCheckLimit::pending_copies:
      return "a warp began thousands of asynchronous copies with no wait, and they were taken as "
             "finished";
  }
  return "";
}

}  // namespace

void remark_on_race_check(const MistakeLog& log, const Launch& launch,
                          std::vector<model::Diagnostic>& notes) {
  for (const RaceCheckLimit limit : log.limits_met()) {
    notes.push_back(
        {FindingKind::check_cut_short,
         fmt::format("The race check of {} was cut short: {}. Run it on a smaller input "
                     "to have all of it checked.",
                     launch.kernel->name, what_happened(limit)),
         {look_up(launch.launched_at)}});
  }
}

}  // namespace course::sim
