/// \file
/// Each kernel's counters and estimate over all its launches, for a run that prints them at its
/// end.
#pragma once

#include "estimate/kernel_profile.hpp"

#include <string>
#include <vector>

namespace course::device {

class ProfileTotals {
 public:
  void add(const std::string& kernel, const sim::Profile& profile,
           const estimate::Estimate& estimate);
  void print() const;

  /// In the order of their first launches.
  [[nodiscard]] const std::vector<estimate::KernelProfile>& kernels() const { return kernels_; }

 private:
  std::vector<estimate::KernelProfile> kernels_;
};

}  // namespace course::device
