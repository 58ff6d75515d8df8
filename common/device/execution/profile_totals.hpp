/// \file
/// Each kernel's counters and estimate over all its launches, for a run that prints them at its
/// end.
#pragma once

#include "estimate/kernel_profile.hpp"
#include "sim/module.hpp"

#include <map>
#include <string>
#include <vector>

namespace course::device {

class ProfileTotals {
 public:
  void add(const sim::Kernel& kernel, const sim::Profile& profile,
           const estimate::Estimate& estimate);

  /// In the order of their first launches.
  [[nodiscard]] const std::vector<estimate::KernelProfile>& kernels() const { return kernels_; }

 private:
  std::vector<estimate::KernelProfile> kernels_;
  std::map<std::string, std::string> full_names_;  ///< By symbol
};

}  // namespace course::device
