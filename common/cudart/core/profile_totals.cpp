#include "cudart/core/profile_totals.hpp"

#include "cudart/core/report.hpp"
#include "views/profile.hpp"

#include <algorithm>

namespace course::cudart {
namespace {

void keep_costlier(std::optional<sim::RequestSample>& kept,
                   const std::optional<sim::RequestSample>& other) {
  if (other && (!kept || other->cost > kept->cost)) kept = other;
}

}  // namespace

void ProfileTotals::add(const std::string& kernel, const sim::Profile& profile) {
  auto entry = std::ranges::find(kernels_, kernel, &Total::kernel);
  if (entry == kernels_.end()) entry = kernels_.insert(entry, {kernel});
  ++entry->launches;
  entry->profile.total += profile.total;
  std::vector<sim::LineProfile>& lines = entry->profile.lines;
  for (const sim::LineProfile& line : profile.lines) {
    auto sum = std::ranges::lower_bound(lines, line.location, {}, &sim::LineProfile::location);
    if (sum == lines.end() || sum->location != line.location)
      sum = lines.insert(sum, {line.location});
    sum->counters += line.counters;
    keep_costlier(sum->worst_global, line.worst_global);
    keep_costlier(sum->worst_shared, line.worst_shared);
  }
}

void ProfileTotals::print() const {
  for (const auto& [kernel, launches, profile] : kernels_) {
    Report::print("\n" + views::describe_profile(kernel, launches, profile) + "\n");
  }
}

}  // namespace course::cudart
