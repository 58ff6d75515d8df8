#include "grading/tools.hpp"

#include "cudart/probe.hpp"
#include "grading/answer.hpp"
#include "grading/session.hpp"
#include "support/files.hpp"
#include "support/machine.hpp"
#include "toolchain/cache.hpp"
#include "toolchain/tools.hpp"
#include "views/report.hpp"

namespace course::grading {
namespace fs = std::filesystem;
namespace {

// `course` starts each check in an empty folder, and removes it afterwards.
const fs::path own_folder = fs::current_path();

// A tool and a program start alike, since either may be a script that both builds and runs.
support::Process child_process(const std::vector<std::string>& argv,
                               support::Environment environment, const fs::path& folder) {
  support::Process process = toolchain::tool(argv, folder.empty() ? scratch_folder() : folder);
  drop_inherited_simulator(environment);
  for (const auto& [name, value] : environment) process.environment[name] = value;
  process.output_limit = 16U << 20;
  return process;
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
  auto outcome = support::run(child_process(argv, environment, folder));
  report_suspicion(support::suspicion_from_tool(outcome));
  return outcome;
}

Built build_cached(const std::vector<std::string>& argv,
                   const std::map<std::string, std::string>& files) {
  const toolchain::Cache cache{session::setting(protocol::cache_folder),
                               session::setting(protocol::toolchain)};
  Built built;
  const auto build = [&](const fs::path& folder) {
    built.outcome = run_tool(argv, {}, folder);
    support::write_file(folder / ".output", built.outcome.out, false);
    // A script may go on after a command of its own has failed, and still exit with 0.
    return built.outcome.ok() && support::has_room(folder) &&
           support::suspicion_from_tool(built.outcome) == support::Suspicion::none;
  };
  built.folder = cache.entry({argv, files}, build);
  if (built.outcome.ok()) built.outcome.out = support::read_file(built.folder / ".output");
  return built;
}

support::Outcome run_on(const Machine& machine, const std::vector<std::string>& argv) {
  const fs::path report_file = own_folder / "program-report.json";
  fs::remove(report_file);
  auto environment = simulator_environment(session::setting(protocol::simulator), machine);
  environment[cudart::env::report] = report_file;
  support::Process program = child_process(argv, environment, {});
  program.streams = support::Streams::capture;

  auto outcome = support::run(program);
  // Its words are no hint: a check may well want it to report that the GPU is out of memory.
  report_suspicion(support::suspicion_from_signal(outcome));
  const views::Report report = views::read_report(report_file);
  if (report.ending == model::Ending::unsupported) {
    session::end_with(protocol::Kind::not_simulated, report.message);
  }
  return outcome;
}

}  // namespace course::grading
