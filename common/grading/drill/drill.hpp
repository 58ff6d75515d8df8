/// @file
/// All that a drill's checks.cpp includes. See docs/writing-a-drill.md.
///
///     const Checks checks({.parameters = {"n"}, .pose = pose, .cases = awkward_lengths(), ...});
///
/// Keep Catch2, fmt and CUDA's headers out of here: a learner waits while each drill compiles it.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "grading/drill/cases.hpp"
#include "grading/drill/problem.hpp"
#include "grading/drill/targets.hpp"

namespace course::grading::drill {

struct Drill {
  std::vector<std::string> parameters;  ///< The names of the numbers in each case
  void (*pose)(Problem&) = nullptr;

  /// They run whole. The last is the typical one, which also runs on the other GPUs, and with
  /// blocks that lag behind. Give it 20,000 to 100,000 elements.
  Cases cases;
  /// The largest that the statement promises. They run by sample, and the first shows the spread.
  Cases largest;

  std::string fast;  ///< What the targets ask for, as the name of a check
  Cases measured;    ///< They run whole, with counters
  void (*targets)(const Cost&, const Problem&) = nullptr;

  /// Simulated machines, as in a check's `[on:...]` tag.
  std::vector<std::string> gpus{"sm_75", "sm_90"};
};

/// Declares a drill's checks to Catch2. Each drill's checks.cpp has one.
struct Checks {
  explicit Checks(Drill drill);
};

}  // namespace course::grading::drill
