/// @file
/// A problem that is too large to simulate whole, so that only a sample of its blocks runs.
#pragma once

#include <memory>
#include <vector>

#include "grading/drill/problem.hpp"
#include "grading/large.hpp"

namespace course::grading::drill {

/// The arrays start as zeros, which cost nothing. A run shows where the sampled blocks read, the
/// true values go there, and the same blocks run again. A value may say where to read next, so this
/// is repeated until a run reads nothing new. Only that run is judged.
class SampledRun {
 public:
  explicit SampledRun(Problem& problem);

  [[nodiscard]] const Observation& observation() const { return run_; }

  /// The grid reaches every element, and what the sampled blocks wrote is right.
  void require_right() const;

 private:
  struct Placed {
    const Array* array;
    std::shared_ptr<LargeBytes> memory;
  };

  void fill_what_was_touched() const;
  [[nodiscard]] std::vector<sim::ByteRanges> ranges_read() const;
  void require_all_reached() const;
  [[nodiscard]] bool values_can_be_judged() const;
  void require_values(const Placed& placed) const;

  std::vector<Placed> arrays_;
  Observation run_;
  bool has_settled_ = false;  ///< The last run read only true values
};

}  // namespace course::grading::drill
