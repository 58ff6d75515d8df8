#include "device/execution/profile_totals.hpp"

#include "binary/names.hpp"

#include <algorithm>

namespace course::device {

void ProfileTotals::add(const sim::Kernel& kernel, const sim::Profile& profile,
                        const estimate::Estimate& estimate) {
  const auto [known, is_new] = full_names_.try_emplace(kernel.symbol);
  std::string& full_name = known->second;
  if (is_new) full_name = binary::demangle(kernel.symbol);
  auto entry = std::ranges::find(kernels_, full_name, &estimate::KernelProfile::full_name);
  if (entry == kernels_.end()) entry = kernels_.insert(entry, {kernel.name, full_name});
  ++entry->launches;
  for (const sim::LineProfile& line : profile.lines) entry->profile.add(line);
  if (estimate.seconds > entry->estimate.seconds) entry->estimate = estimate;
  entry->total_seconds += estimate.seconds;
}

}  // namespace course::device
