#include "harness/simulation.hpp"

#include "cudart/probe.hpp"
#include "grading/machine.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <algorithm>

using namespace course;

Simulation simulate(const std::vector<std::string>& command, support::Environment environment,
                    double time_limit) {
  const support::ScratchFolder scratch;
  const auto report = scratch.path() / "report.json";
  environment = grading::simulator_environment(COURSE_SIMULATOR, {.environment = environment});
  if (const auto sanitizer = support::environment_variable("COURSE_SANITIZER_RUNTIME")) {
    auto& preload = environment["LD_PRELOAD"];
    preload = *sanitizer + ":" + preload.value_or("");
  }
  environment.emplace(cudart::env::report, report.string());
  environment.emplace("CUDA_LAUNCH_BLOCKING", std::nullopt);
  grading::drop_inherited_simulator(environment);
  std::vector<std::string> argv = command;
  // A launcher, such as that of `scripts/course arm`, loads a simulator of its own.
  if (const auto launcher = support::environment_variable("COURSE_TEST_LAUNCHER")) {
    argv.insert(argv.begin(), *launcher);
    environment["LD_PRELOAD"] = std::nullopt;
  }
  const auto outcome =
      support::run({.argv = argv, .environment = environment, .time_limit = time_limit});
  return {outcome, views::read_report(report)};
}

std::string place_of(const std::string& file, const std::string& text) {
  const std::string source = support::read_file(file);
  const auto line = 1 + std::ranges::count(source.substr(0, source.find(text)), '\n');
  return std::filesystem::path(file).filename().string() + ":" + std::to_string(line);
}
