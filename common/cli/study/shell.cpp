#include "cli/study/shell.hpp"

#include <cstdlib>

#include "cli/device.hpp"
#include "cli/fetched.hpp"
#include "cli/places.hpp"
#include "grading/machine.hpp"
#include "toolchain/locate.hpp"

namespace course::cli {
namespace {

// The folders need not exist yet, so `course fetch` takes effect in a shell that is open.
void add_fetched_packages(support::Environment& environment) {
  const auto append = [&](const char* variable, const std::filesystem::path& folder) {
    auto& folders =
        environment.try_emplace(variable, support::environment_variable(variable)).first->second;
    folders = (folders ? *folders + ':' : "") + folder.string();
  };
  append("CPLUS_INCLUDE_PATH", fetched_link("headers") / "include");
  append("CPLUS_INCLUDE_PATH", fetched_link("headers") / "include" / "nvtx3");
  append("CPLUS_INCLUDE_PATH", fetched_link("nvrtc") / "include");
  for (const auto& folder : {fetched_link("nvrtc") / "lib", build_folder() / "cublas" / "lib"}) {
    append("LIBRARY_PATH", folder);
    append("LD_LIBRARY_PATH", folder);
  }
  append("LIBRARY_PATH", grading::stand_in_folder(simulator_library()));
}

}  // namespace

std::filesystem::path shell_folder() { return course_root() / "scripts" / "shell"; }

support::Environment shell_environment(const binary::Gpu* simulated) {
  support::Environment environment;
  if (simulated != nullptr) {
    environment = simulated_on(*simulated);
    environment["NVCC_APPEND_FLAGS"] = flags_for_simulator;
    environment["CMAKE_TOOLCHAIN_FILE"] = (shell_folder() / "simulator.cmake").string();
    // For `plain` to put back. Even empty, it says something: that no real GPU is to be used.
    if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
      environment["COURSE_OUTER_DEVICES"] = visible;
    }
  }
  environment["COURSE_SHELL"] = "1";
  environment["COURSE_OUTER_PRELOAD"] = support::environment_variable("LD_PRELOAD");
  environment["COURSE_PROGRAM"] = (build_folder() / "bin" / "course").string();
  environment["CUDA_HOME"] =
      support::environment_variable("CUDAToolkit_ROOT")
          .value_or(std::filesystem::canonical(toolchain::toolkit_program("nvcc"))
                        .parent_path()
                        .parent_path());
  environment["CPATH"] = put_first(course_include_folder(), "CPATH");
  environment["PATH"] =
      (simulated != nullptr ? (shell_folder() / "simulated").string() + ':' : "") +
      put_first(shell_folder() / "bin", "PATH");
  add_fetched_packages(environment);
  return environment;
}

}  // namespace course::cli
