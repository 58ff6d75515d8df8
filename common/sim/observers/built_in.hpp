/// @file
/// The observers that the options of a Launch ask for, and their part of its result.
#pragma once

#include <optional>
#include <vector>

#include "sim/observers/activity_recorder.hpp"
#include "sim/observers/footprint.hpp"
#include "sim/observers/padding_check.hpp"
#include "sim/observers/profiler.hpp"
#include "sim/observers/restrict_check.hpp"
#include "sim/observers/sample_recorder.hpp"
#include "sim/observers/shared_layout_check.hpp"
#include "sim/observers/stale_texel_check.hpp"
#include "sim/observers/touch_recorder.hpp"

namespace course::sim {

struct BuiltInObservers {
  BuiltInObservers(const Launch& launch, const Memory& memory);

  /// Those that are present.
  std::vector<Observer*> list();
  /// Moves what they have recorded into the result.
  void finish(LaunchResult& result, MistakeLog& mistakes);

  std::optional<Profiler> profiler;
  std::optional<ActivityRecorder> activity;
  std::optional<TouchRecorder> touches;
  std::optional<SampleRecorder> sampler;
  std::optional<FootprintRecorder> footprint;
  std::optional<RestrictCheck> restricted;
  std::optional<PaddingCheck> padding;
  std::optional<SharedLayoutCheck> shared_layout;
  std::optional<StaleTexelCheck> stale_texels;
};

}  // namespace course::sim
