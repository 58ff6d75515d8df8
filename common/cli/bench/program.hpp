/// @file
/// Links an answer with its exercise's bench.cu, and runs the result.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/bench/measurement.hpp"
#include "cli/device.hpp"
#include "cli/exercise/answer.hpp"

namespace course::cli::bench {

/// Where an exercise's benchmark is, if it has one.
std::filesystem::path benchmark_source(const Exercise& exercise);

/// An exercise's benchmark, compiled for one device and ready for any answer.
class Harness {
 public:
  /// Throws if the benchmark itself does not build.
  Harness(const Exercise& exercise, const Devices& devices);

  /// "RTX 3090 (sm_86)"
  [[nodiscard]] std::string device_name() const;

  /// The benchmark with one answer.
  struct Programs {
    std::filesystem::path measuring;   ///< Times it on a GPU, or counts its work on the simulator
    std::filesystem::path estimating;  ///< Only for the simulator
  };

  /// Throws BuildError if the answer is at fault. Safe to call from several threads.
  [[nodiscard]] Programs link(const Answer& answer) const;

  /// Fills in the cases and the estimates, or the error.
  void run(const Programs& programs, Contestant& contestant) const;

 private:
  [[nodiscard]] std::filesystem::path compile(const std::filesystem::path& source,
                                              std::vector<std::string> flags) const;
  [[nodiscard]] std::vector<Measurement> results_of(const std::filesystem::path& program,
                                                    const std::string& mode,
                                                    Contestant& contestant) const;

  Exercise exercise_;
  Devices devices_;
  std::vector<std::string> architecture_flags_;
  std::filesystem::path measuring_object_, estimating_object_;
  std::vector<std::string> link_arguments_;
};

}  // namespace course::cli::bench
