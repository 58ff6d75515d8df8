/// @file
/// Runs a suite's cases on the simulator.
#pragma once

#include <string>

#include "sim/memory.hpp"
#include "sim/module.hpp"
#include "suite.hpp"

namespace course::conformance {

class SimulatedSuite {
 public:
  explicit SimulatedSuite(const Suite& suite);

  /// How the case departs from `recorded`, or nothing. A finding counts: the kernels are correct.
  std::string check(const Case& test, const Words& recorded);

 private:
  sim::Allocation& zeroed(std::size_t bytes);

  sim::Memory memory_;
  sim::LoadedModule module_;
};

}  // namespace course::conformance
