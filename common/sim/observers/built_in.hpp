/// @file
/// The observers that the options of a Launch ask for, and their part of its result.
#pragma once

#include <optional>
#include <vector>

#include "sim/observers/footprint.hpp"
#include "sim/observers/profiler.hpp"
#include "sim/observers/sample_recorder.hpp"
#include "sim/observers/touch_recorder.hpp"

namespace course::sim {

struct BuiltInObservers {
  explicit BuiltInObservers(const Launch& launch);

  /// Those that are present.
  std::vector<Observer*> list();
  /// Moves what they have recorded into the result.
  void finish(LaunchResult& result);

  std::optional<Profiler> profiler;
  std::optional<TouchRecorder> touches;
  std::optional<SampleRecorder> sampler;
  std::optional<FootprintRecorder> footprint;
};

}  // namespace course::sim
