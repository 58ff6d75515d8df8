#include "device/execution/profile_totals.hpp"

#include "device/base/report.hpp"
#include "views/profile.hpp"

#include <algorithm>

namespace course::device {

void ProfileTotals::add(const std::string& kernel, const sim::Profile& profile,
                        const estimate::Estimate& estimate) {
  auto entry = std::ranges::find(kernels_, kernel, &estimate::KernelProfile::name);
  if (entry == kernels_.end()) entry = kernels_.insert(entry, {kernel});
  ++entry->launches;
  for (const sim::LineProfile& line : profile.lines) entry->profile.add(line);
  if (estimate.seconds > entry->estimate.seconds) entry->estimate = estimate;
  entry->total_seconds += estimate.seconds;
}

void ProfileTotals::print() const {
  for (const estimate::KernelProfile& kernel : kernels_) {
    Report::print("\n" + views::describe_profile(kernel) + "\n");
  }
}

}  // namespace course::device
