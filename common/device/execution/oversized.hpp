/// \file
/// Lets a profiled run estimate a launch that it has no time to simulate, from a sample of blocks.
///
/// The program's data is incomplete from then on. So every later launch is sampled too, no mistake
/// is reported, and the run must end, as not simulated, before the host can see any result.
#pragma once

#include "device/work/operation.hpp"
#include "sim/launch.hpp"

#include <chrono>
#include <optional>
#include <string>

namespace course::device {

class OversizedLaunches {
 public:
  /// Thrown out of a launch that will not end in time.
  struct TooSlow {};

  /// `seconds_allowed` is the time limit of the run, or 0.
  explicit OversizedLaunches(double seconds_allowed) : seconds_allowed_(seconds_allowed) {}

  /// Makes the launch throw TooSlow once its pace shows that it needs more time than is left.
  /// Throws at once for a grid that is never simulated whole.
  void watch(sim::Launch& launch) const;
  /// This operation's launch, and all later ones, are to be sampled.
  void begin_sampling(const Operation& operation);

  [[nodiscard]] bool is_sampling() const { return first_.has_value(); }
  /// How to sample a launch. One that `is_known` from an earlier sample runs no blocks.
  static sim::Sampling sampling(bool is_known);
  /// Whether the host could see incomplete data after this operation.
  [[nodiscard]] bool would_show_results(const Operation& operation) const;
  /// Why the run ends, for Report::end_unsupported().
  [[nodiscard]] std::string what_is_missing() const;

 private:
  using Clock = std::chrono::steady_clock;

  const double seconds_allowed_;
  const Clock::time_point run_began_ = Clock::now();
  std::optional<std::string> first_;  ///< The launch that was too large, in words
};

}  // namespace course::device
