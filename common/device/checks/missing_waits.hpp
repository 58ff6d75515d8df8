/// \file
/// What the two checks for a missing wait share: the one between streams, and the one for the host.
#pragma once

#include "device/base/report.hpp"

#include <set>

namespace course::device {

/// Reports missing waits, one for each line. If a line is not ordered with several others, that is
/// taken to be one mistake.
class MissingWaits {
 public:
  explicit MissingWaits(Report& report) : report_(report) {}

  /// Notes that nothing orders these two lines. True if neither has been in a missing wait before.
  bool is_new(const sim::Location& first, const sim::Location& second);
  void add(sim::Finding finding) { report_.add(std::move(finding)); }
  /// For one that may be no mistake.
  void note(std::string message, std::vector<sim::Location> locations);
  /// Says that a missing wait could have gone unseen in this run. `why` is a sentence or two.
  void note_cut_short(const std::string& why, const sim::Location& where = {});

  [[nodiscard]] bool any() const { return !lines_.empty(); }
  void forget() { lines_.clear(); }

 private:
  Report& report_;
  std::set<sim::Location> lines_;
};

}  // namespace course::device
