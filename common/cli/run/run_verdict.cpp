#include "cli/run/run_verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/places.hpp"
#include "model/not_simulated.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "views/finding.hpp"
#include "views/progress.hpp"

namespace course::cli {
namespace {

using model::Ending;
using model::ExitCode;

void shorten_path(model::Location& location) {
  if (!location.file.empty()) location.file = shown_path(location.file);
}

void shorten_paths(std::vector<model::Diagnostic>& diagnostics) {
  for (auto& diagnostic : diagnostics) std::ranges::for_each(diagnostic.locations, shorten_path);
}

void shorten_paths(std::vector<estimate::KernelProfile>& kernels) {
  for (auto& kernel : kernels) {
    for (auto& line : kernel.profile.lines) shorten_path(line.location);
    for (auto& line : kernel.estimate.lines) shorten_path(line.location);
  }
}

}  // namespace

void tell(const std::string& text) { fmt::print(stderr, "{}", support::wrap("course: " + text)); }

RunVerdict judge_run(const support::Process& process, const support::Outcome& outcome,
                     const views::Report& report) {
  if (report.ending == Ending::unsupported) {
    return {.code = ExitCode::not_simulated,
            .ending = report.ending,
            .message = report.message,
            .findings = report.findings,
            .notes = report.notes,
            .kernels = report.kernels};
  }
  RunVerdict verdict{.findings = report.findings,
                     .notes = report.notes,
                     .where = report.message,
                     .kernels = report.kernels};
  if (outcome.ok() && report.findings.empty()) return verdict;
  verdict.code = ExitCode::wrong;
  verdict.message = "the program " + support::describe_ending(process, outcome) + ".";
  if (outcome.ending == support::Ending::timed_out) {
    verdict.ending = Ending::time_limit;
    verdict.progress = report.progress;
    verdict.message +=
        " " + views::time_limit_advice(report.progress) + " To allow more time, use --timeout.";
  } else if (outcome.ending != support::Ending::exited) {
    verdict.ending = outcome.ending == support::Ending::signalled ? Ending::crash : Ending::stopped;
  } else if (report.ending == Ending::stopped) {
    verdict.ending = Ending::stopped;
    verdict.message = "the simulator stopped the program.";
  } else if (!report.findings.empty()) {
    verdict.ending = Ending::finding;
    verdict.message.clear();
  }
  return verdict;
}

RunVerdict refuse_to_simulate(const Unsimulated& missing) {
  const std::string sentence = model::not_simulated(missing.what);
  const std::string advice =
      missing.advice.empty() ? std::string(model::no_mistake_of_yours) : missing.advice;
  fmt::print(stderr, "\n{}\n{}\n", sentence, advice);
  return {ExitCode::not_simulated, Ending::unsupported,
          missing.advice.empty() ? sentence : sentence + " " + advice};
}

void add_warned_mistakes(RunVerdict& verdict, const std::vector<model::Diagnostic>& warned) {
  if (warned.empty() || !verdict.findings.empty() || verdict.code == ExitCode::not_simulated)
    return;
  for (const auto& finding : warned) {
    fmt::print(stderr, "\n{}", support::wrap(views::describe(finding)));
  }
  verdict = {ExitCode::wrong, Ending::finding, verdict.message, warned, verdict.notes};
}

void fail_on_notes(RunVerdict& verdict) {
  const auto notes =
      std::ranges::count(verdict.notes, model::Severity::note, &model::Diagnostic::severity);
  if (notes == 0 || verdict.code != ExitCode::pass) return;
  verdict.code = ExitCode::wrong;
  verdict.message = fmt::format("the run has {}, and so fails under --strict.",
                                support::counted(static_cast<std::size_t>(notes), "note"));
}

void save_verdict(RunVerdict verdict, const std::filesystem::path& file) {
  if (file.empty()) return;
  shorten_paths(verdict.findings);
  shorten_paths(verdict.notes);
  shorten_paths(verdict.kernels);
  if (!verdict.where.empty()) verdict.message += "\n" + verdict.where;
  support::write_file(file, views::report_json({verdict.ending, verdict.message, verdict.findings,
                                                verdict.notes, verdict.progress, verdict.kernels}));
}

}  // namespace course::cli
