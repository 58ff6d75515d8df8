#include "grading/tools.hpp"

#include <fmt/format.h>

#include "cudart/probe.hpp"
#include "grading/answer.hpp"
#include "grading/session.hpp"
#include "support/cache.hpp"
#include "support/files.hpp"
#include "support/machine.hpp"
#include "support/nvcc.hpp"
#include "views/report.hpp"

namespace course::grading {
namespace fs = std::filesystem;
namespace {

// `course` starts each check in an empty folder, and removes it afterwards.
const fs::path own_folder = fs::current_path();

support::Process outside_this_simulator(const std::vector<std::string>& argv,
                                        support::Environment environment, const fs::path& folder) {
  for (const char* name : {"LD_PRELOAD", cudart::env::gpu, cudart::env::driver, cudart::env::memory,
                           cudart::env::report, cudart::env::quiet}) {
    environment.try_emplace(name, std::nullopt);
  }
  environment.try_emplace("TMPDIR", ".");  // nvcc cannot use one with a space in its path.
  environment.try_emplace("LC_ALL", "C");
  return {.argv = argv,
          .folder = folder.empty() ? scratch_folder() : folder,
          .environment = std::move(environment),
          .output_limit = 16U << 20};
}

// `course` looks into it, since a check cannot tell a fault of the machine from the answer's.
void report_suspicion(support::Suspicion suspicion) {
  if (suspicion == support::Suspicion::killed) session::send(protocol::Kind::tool_killed, "");
  if (suspicion == support::Suspicion::hinted) session::send(protocol::Kind::fault_hinted, "");
}

}  // namespace

fs::path scratch_folder() {
  fs::path folder = own_folder / "work";
  if (!fs::create_directory(folder)) return folder;
  for (const auto& entry : fs::directory_iterator(answer_folder())) {
    const fs::path name = entry.path().filename();
    if (!entry.is_regular_file() || name == ".key" || name.extension() == ".o") continue;
    if (name != program_path().filename()) fs::copy_file(entry, folder / name);
  }
  return folder;
}

support::Outcome run_tool(const std::vector<std::string>& argv,
                          const support::Environment& environment, const fs::path& folder) {
  const std::string& tool = argv.at(0);
  if (!support::contains(tool, "/") && !support::find_program(tool)) {
    session::end_with(protocol::Kind::skip, "It needs `" + tool + "`, which is not installed.");
  }
  auto process = outside_this_simulator(argv, environment, folder);
  process.streams = support::Streams::merge;
  auto outcome = support::run(process);
  report_suspicion(support::suspicion_from_tool(outcome));
  return outcome;
}

Built build_cached(const std::vector<std::string>& argv,
                   const std::map<std::string, std::string>& files) {
  const std::string key =
      session::setting(protocol::toolchain) + support::describe_inputs(argv, files);
  Built built;
  const auto fill = [&](const fs::path& folder) {
    built.outcome = support::with_quick_nvcc(files, [&](const support::Environment& changes) {
      fs::remove_all(folder);
      fs::create_directory(folder);
      support::write_files(folder, files);
      return run_tool(argv, changes, folder);
    });
    support::write_file(folder / ".output", built.outcome.out, false);
    // A script may go on after a command of its own has failed, and still exit with 0.
    return built.outcome.ok() && support::has_room(folder) &&
           support::suspicion_from_tool(built.outcome) == support::Suspicion::none;
  };
  built.folder = support::cache_entry(session::setting(protocol::cache_folder), key, fill);
  if (built.outcome.ok()) built.outcome.out = support::read_file(built.folder / ".output");
  return built;
}

support::Outcome run_on(const Machine& machine, const std::vector<std::string>& argv) {
  const fs::path report_file = own_folder / "program-report.json";
  fs::remove(report_file);
  auto environment = machine.environment;
  environment.merge(support::preloading(session::setting(protocol::simulator)));
  environment[cudart::env::report] = report_file;
  environment.try_emplace("CUDA_VISIBLE_DEVICES", std::nullopt);
  if (!machine.gpu.empty()) environment[cudart::env::gpu] = machine.gpu;
  if (!machine.driver.empty()) environment[cudart::env::driver] = machine.driver;
  if (!machine.memory.empty()) environment[cudart::env::memory] = machine.memory;

  auto outcome = support::run(outside_this_simulator(argv, environment, {}));
  // Its words are no hint: a check may well want it to report that the GPU is out of memory.
  report_suspicion(support::suspicion_from_signal(outcome));
  const views::Report report = views::read_report(report_file);
  if (report.ending == model::Ending::unsupported) {
    session::end_with(protocol::Kind::not_simulated, report.message);
  }
  return outcome;
}

}  // namespace course::grading
