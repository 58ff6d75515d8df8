#include "device/execution/profile_totals.hpp"

#include "device/base/report.hpp"
#include "views/profile.hpp"

#include <algorithm>

namespace course::device {

void ProfileTotals::add(const std::string& kernel, const sim::Profile& profile) {
  auto entry = std::ranges::find(kernels_, kernel, &Total::kernel);
  if (entry == kernels_.end()) entry = kernels_.insert(entry, {kernel});
  ++entry->launches;
  for (const sim::LineProfile& line : profile.lines) entry->profile.add(line);
}

void ProfileTotals::print() const {
  for (const auto& [kernel, launches, profile] : kernels_) {
    Report::print("\n" + views::describe_profile(kernel, launches, profile) + "\n");
  }
}

}  // namespace course::device
