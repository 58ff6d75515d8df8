/// @file
/// The environment in which a program runs on the simulator. `course`, the checks and the tests all
/// build it here.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "cudart/probe.hpp"
#include "support/process.hpp"

namespace course::grading {

/// A simulated machine. Empty members keep the simulator's defaults.
struct Machine {
  std::string gpu;     ///< "sm_90", or "none"
  std::string driver;  ///< "12.4"
  std::string memory;  ///< "512M"
  support::Environment environment;
};

/// The changes that load the simulator's `library` into a program, and make it this machine.
inline support::Environment simulator_environment(const std::filesystem::path& library,
                                                  const Machine& machine) {
  support::Environment environment = machine.environment;
  environment.merge(support::preloading(library));
  environment.try_emplace("CUDA_VISIBLE_DEVICES", std::nullopt);  // It chooses among real GPUs.
  if (!machine.gpu.empty()) environment[cudart::env::gpu] = machine.gpu;
  if (!machine.driver.empty()) environment[cudart::env::driver] = machine.driver;
  if (!machine.memory.empty()) environment[cudart::env::memory] = machine.memory;
  return environment;
}

/// Keeps a child from inheriting our own simulator and its settings, except where `environment`
/// sets them. The seed and the number of cores still pass.
inline void drop_inherited_simulator(support::Environment& environment) {
  namespace env = cudart::env;
  for (const char* name :
       {"LD_PRELOAD", env::gpu, env::driver, env::memory, env::report, env::quiet, env::time_limit,
        env::profile, env::show_images, env::tool}) {
    environment.try_emplace(name, std::nullopt);
  }
}

}  // namespace course::grading
