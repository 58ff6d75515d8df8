#include "cli/bench/pytorch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/places.hpp"
#include "cli/terminal.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace course::cli::bench {
namespace {

using PythonLines = std::vector<std::string>;

constexpr double pytorch_time_limit = 300;

/// One measurement for each job, of which only the library's part is filled in.
std::vector<Measurement> run_pytorch(const std::vector<PythonLines>& jobs,
                                     const std::string& python) {
  const auto all_skipped = [&](const std::string& reason) {
    return std::vector(jobs.size(), Measurement{.library_skipped = reason});
  };
  if (!support::find_program(python)) return all_skipped("there is no " + python + " on PATH.");

  const support::ScratchFolder scratch;
  const std::filesystem::path results = scratch.path() / "results";
  const support::Process process{.argv = {python, course_root() / "common/bench/time_pytorch.py",
                                          nlohmann::json(jobs).dump(), results},
                                 .time_limit = pytorch_time_limit};
  const support::Outcome outcome = support::run(process);
  if (outcome.ok() && std::filesystem::exists(results)) {
    const auto cases = parse_measurements(support::read_file(results));
    if (cases && cases->size() == jobs.size()) return *cases;
  }
  // The last line of a traceback names the error.
  const std::vector<std::string> errors = support::lines_of(support::trim(outcome.err));
  return all_skipped(errors.empty() || outcome.ending != support::Ending::exited
                         ? fmt::format("{} {}.", python, support::describe_ending(process, outcome))
                         : support::printable(errors.back()));
}

}  // namespace

void time_pytorch(std::vector<Contestant>& contestants, const std::string& python) {
  std::vector<PythonLines> jobs;
  std::vector<std::pair<Measurement*, std::size_t>> job_of;
  for (Contestant& contestant : contestants) {
    for (Measurement& measured : contestant.cases) {
      if (measured.pytorch.empty()) continue;
      const std::size_t job = std::ranges::find(jobs, measured.pytorch) - jobs.begin();
      if (job == jobs.size()) jobs.push_back(measured.pytorch);
      job_of.emplace_back(&measured, job);
    }
  }
  if (jobs.empty()) return;

  show_status("Measuring PyTorch");
  const std::vector<Measurement> timed = run_pytorch(jobs, python);
  for (const auto& [measured, job] : job_of) {
    measured->library = timed[job].library;
    measured->library_skipped = timed[job].library_skipped;
  }
}

}  // namespace course::cli::bench
