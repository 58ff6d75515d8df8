/// \file
/// The simulated machine and how to report on it, as the environment describes them.
#pragma once

#include "binary/compatibility.hpp"
#include "binary/gpus.hpp"

#include <cstddef>
#include <cstdint>
#include <string>

namespace course::device {

class Tool;

struct Settings {
  const binary::Gpu* gpu = &binary::default_gpu();
  bool has_gpu = true;
  int driver_version = 0;  ///< As cudaDriverGetVersion gives it
  binary::Driver driver;
  std::size_t memory_override = 0;
  std::string report_file;
  std::uint64_t seed = 1;
  bool counts_host_time = true;  ///< Not with a seed, which asks for the same times in every run
  unsigned cores = 0;
  double time_limit = 0;
  double time_allowed = 0;  ///< The time limit, whoever enforces it, or 0
  bool replays = true;
  bool print_profile = false;
  bool quiet = false;
  bool show_images = false;
  bool launch_blocking = false;  ///< CUDA_LAUNCH_BLOCKING=1
  Tool* tool = nullptr;

  [[nodiscard]] std::size_t memory_bytes() const {
    return memory_override != 0 ? memory_override : gpu->memory_bytes;
  }

  /// Throws std::invalid_argument, naming the variable, for a value that makes no sense.
  static Settings from_environment();
};

}  // namespace course::device
