/// @file
/// The environment in which a program runs on the simulator. `course`, the checks and the tests all
/// build it here.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cudart/probe.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace course::grading {

/// A simulated machine. Empty members keep the simulator's defaults.
struct Machine {
  std::string gpu;     ///< "sm_90", or "none"
  std::string driver;  ///< "12.4"
  std::string memory;  ///< "512M"
  support::Environment environment;
};

/// The folder beside the simulator's `library` that holds its stand-ins for NVIDIA's other
/// libraries, under their names.
inline std::filesystem::path stand_in_folder(const std::filesystem::path& library) {
  return library.parent_path() / "simulated";
}

/// The changes that load the simulator's `library` into a program, and make it this machine.
inline support::Environment simulator_environment(const std::filesystem::path& library,
                                                  const Machine& machine) {
  support::Environment environment = machine.environment;
  environment.merge(support::preloading(library));
  auto& search_path = environment["LD_LIBRARY_PATH"];
  search_path = stand_in_folder(library).string() + (search_path ? ":" + *search_path : "");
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
  if (const auto search_path = support::environment_variable("LD_LIBRARY_PATH")) {
    const std::vector<std::string> inherited = support::split(*search_path, ':');
    std::vector<std::string> folders = inherited;
    std::erase_if(folders, [&](const std::string& folder) {
      return folder.ends_with("/lib/simulated") ||
             std::ranges::count(inherited, folder + "/simulated") > 0;
    });
    environment.try_emplace("LD_LIBRARY_PATH", support::join(folders, ":"));
  }
}

}  // namespace course::grading
