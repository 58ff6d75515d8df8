/// @file
/// Runs a learner's script as `make shell` does, which is where they have tried it.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "grading/answer.hpp"
#include "grading/machine.hpp"
#include "grading/protocol.hpp"
#include "grading/tools.hpp"

namespace course::grading {

/// The folder in which nvcc and g++ find "course/cuda_check.hpp".
inline std::filesystem::path course_include_folder() {
  return std::filesystem::canonical(checks_folder() / "../../../common");
}

/// `sh SCRIPT` by build_cached, with the shell's variables and commands. A program that the script
/// builds and then starts runs on the simulator.
inline Built run_as_in_make_shell(const std::string& script,
                                  const std::map<std::string, std::string>& files) {
  namespace fs = std::filesystem;
  using support::environment_variable;
  const fs::path simulator_library = environment_variable(protocol::simulator).value();
  const fs::path commands = course_include_folder().parent_path() / "scripts/shell";
  const fs::path nvcc = fs::canonical(support::find_program("nvcc").value());

  support::Environment variables = simulator_environment(simulator_library, {});
  variables["NVCC_APPEND_FLAGS"] = "-lineinfo -g -cudart shared";
  variables["CUDA_HOME"] =
      environment_variable("CUDAToolkit_ROOT").value_or(nvcc.parent_path().parent_path());
  variables["CPATH"] = course_include_folder();
  variables["COURSE_PROGRAM"] = simulator_library.parent_path().parent_path() / "bin/course";
  variables["PATH"] = (commands / "simulated").string() + ':' + (commands / "bin").string() + ':' +
                      environment_variable("PATH").value();

  std::vector<std::string> argv{"env"};
  for (const auto& [name, value] : variables) {
    argv.insert(value ? argv.end() : argv.begin() + 1,
                value ? name + '=' + *value : "--unset=" + name);
  }
  argv.insert(argv.end(), {"sh", script});
  return build_cached(argv, files);
}

}  // namespace course::grading
