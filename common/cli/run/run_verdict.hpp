/// @file
/// The verdict on one run of a program: how it is reached, and how it is told.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/exit_code.hpp"
#include "support/process.hpp"
#include "views/report.hpp"

namespace course::cli {

struct RunVerdict {
  model::ExitCode code = model::ExitCode::pass;
  model::Ending ending = model::Ending::exit;
  std::string message;
  std::vector<model::Diagnostic> findings, notes;
  std::string where;  ///< What the simulator said as it stopped
  std::optional<model::Progress> progress;
  std::vector<estimate::KernelProfile> kernels;
};

/// Something that a program needs, and that the simulator lacks.
struct Unsimulated {
  std::string what;    ///< A noun phrase
  std::string advice;  ///< What to do instead. Empty if only a GPU helps.
};

/// Says something on stderr, in the name of `course`.
void tell(const std::string& text);

RunVerdict judge_run(const support::Process& process, const support::Outcome& outcome,
                     const views::Report& report);

/// Says on stderr what is not simulated, as the simulator itself would.
RunVerdict refuse_to_simulate(const Unsimulated& missing);

/// Adds the mistakes that nvcc warned of, unless the run has a finding of its own, which is most
/// likely the same mistake.
void add_warned_mistakes(RunVerdict& verdict, const std::vector<model::Diagnostic>& warned);

/// What --strict does.
void fail_on_notes(RunVerdict& verdict);

/// What --report does.
void save_verdict(RunVerdict verdict, const std::filesystem::path& file);

}  // namespace course::cli
