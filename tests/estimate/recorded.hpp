// The times that record.sh has measured, and the simulator's estimates.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <map>
#include <string>
#include <vector>

#include "harness/simulation.hpp"
#include "model/environment.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace course::test {

/// The microseconds that the GPU took for each case of a program in kernels/.
inline std::map<std::string, double> recorded_times(const std::string& program,
                                                    const std::string& gpu = "h200") {
  std::map<std::string, double> times;
  for (const std::string& row :
       support::lines_of(support::read_file(gpu + "/" + program + ".csv"))) {
    const std::vector<std::string> fields = support::split(row, ',');
    times[fields.at(0)] = std::stod(fields.at(1));
  }
  return times;
}

/// On an H200, unless the environment names another GPU.
inline Simulation profile_of(const std::vector<std::string>& command,
                             support::Environment environment = {}) {
  environment.insert({{model::env::gpu, "H200"}, {model::env::profile, "1"}});
  return simulate(command, environment);
}

/// The profile of a run's one kernel.
inline estimate::KernelProfile only_kernel(const Simulation& run) {
  INFO(run.err);
  REQUIRE(run.report.kernels.size() == 1);
  return run.report.kernels.front();
}

}  // namespace course::test
