#include "cli/study/shell.hpp"

#include <cstdlib>

#include "cli/device.hpp"
#include "cli/places.hpp"
#include "toolchain/locate.hpp"

namespace course::cli {
namespace {

std::string put_first(const std::filesystem::path& folder, const char* variable) {
  const auto others = support::environment_variable(variable);
  return folder.string() + (others ? ':' + *others : "");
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
  return environment;
}

}  // namespace course::cli
