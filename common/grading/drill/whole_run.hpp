/// @file
/// A problem that is small enough to run whole, on the simulator or on a GPU.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "grading/buffers.hpp"
#include "grading/drill/problem.hpp"

namespace course::grading::drill {

class WholeRun {
 public:
  /// Puts the problem's arrays on the device.
  explicit WholeRun(Problem& problem);

  /// After Problem::solve: there is no finding, the outputs are right and the inputs unchanged.
  void require_right() const;

  /// Makes the outputs what they were before the first call.
  void start_again() const;

 private:
  struct Placed {
    const Array* array;
    std::vector<std::byte> at_start;
    std::unique_ptr<DeviceBytes> device;
    std::vector<Expected> expected;
  };

  std::vector<Placed> arrays_;
};

}  // namespace course::grading::drill
