/// @file
/// Runs a program on the simulator, on the GPU or on both, within `run`'s limits.
#pragma once

#include <optional>

#include "cli/device.hpp"
#include "cli/run/request.hpp"
#include "cli/run/run_verdict.hpp"

namespace course::cli {

/// What `run` can start: an executable or a Python script.
class Runnable {
 public:
  virtual ~Runnable() = default;

  /// What keeps it off the simulator, if that is known before it starts.
  [[nodiscard]] virtual std::optional<Unsimulated> unsimulated() const = 0;

  /// Its command line and environment on a simulated GPU, or on the real one for null. Fetches
  /// whatever it needs there.
  [[nodiscard]] virtual support::Process process_on(const binary::Gpu* simulated) const = 0;

  /// Has the last word on a simulated run.
  [[nodiscard]] virtual RunVerdict review(RunVerdict verdict, bool used_cuda) const = 0;
};

RunVerdict run_and_judge(const Runnable& program, const RunRequest& request,
                         const binary::Gpu& simulated, const std::optional<RealGpu>& real);

}  // namespace course::cli
