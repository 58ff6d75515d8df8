#include "device/checks/missing_waits.hpp"

namespace course::device {

bool MissingWaits::is_new(const sim::Location& first, const sim::Location& second) {
  const bool both_new = !lines_.contains(first) && !lines_.contains(second);
  lines_.insert(first);
  if (second.line != 0) lines_.insert(second);
  return both_new;
}

void MissingWaits::note(std::string message, std::vector<sim::Location> locations) {
  report_.note({model::DiagnosticKind::api_misuse, std::move(message), std::move(locations)});
}

void MissingWaits::note_cut_short(const std::string& why, const sim::Location& where) {
  if (any()) return;  // the run has failed already, and the next will check again
  report_.note({model::DiagnosticKind::check_cut_short,
                "The check for missing waits was cut short. " + why,
                {where}});
}

}  // namespace course::device
