/// \file
/// Each kernel's counters, summed over its launches, for a run that prints them at its end.
#pragma once

#include "sim/profile.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace course::device {

class ProfileTotals {
 public:
  void add(const std::string& kernel, const sim::Profile& profile);
  void print() const;

 private:
  struct Total {
    std::string kernel;
    std::size_t launches = 0;
    sim::Profile profile;
  };

  std::vector<Total> kernels_;  ///< In the order of their first launches
};

}  // namespace course::device
