#include "cli/replay/recorded_program.hpp"

#include <algorithm>
#include <fstream>

#include "cli/exercise/compile.hpp"
#include "cli/run/executable.hpp"
#include "cli/run/python_script.hpp"
#include "model/environment.hpp"
#include "model/replay.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

constexpr const char* recording_token = "recorded";

// The last line is cut short if the program was killed as the tool wrote it.
std::vector<nlohmann::json> read_messages(const fs::path& file) {
  std::vector<nlohmann::json> messages;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line) && !lines.eof();)
    messages.push_back(nlohmann::json::parse(line));
  return messages;
}

support::Process process_of(const Runnable& program, const SubjectOptions& options) {
  const binary::Gpu* const named = chosen_gpu(options.device);
  support::Process process = program.process_on(named != nullptr ? named : &binary::default_gpu());
  std::ranges::copy(options.arguments, std::back_inserter(process.argv));
  process.streams = support::Streams::inherit;
  process.environment[model::env::quiet] = std::nullopt;
  return process;
}

}  // namespace

void RecordedProgram::declare(Options& options) {
  subject_options.declare(options);
  run_options.declare_run(options);
  run_options.declare_findings(options);
}

ExitCode RecordedProgram::build() {
  run_options.nvcc_flags = subject_options.nvcc_flags;
  if (fs::exists(subject_options.files.front())) run_options.files = subject_options.files;
  const InputKind kind = check_request(run_options);
  const fs::path& scratch = scratch_.emplace().path();
  if (kind == InputKind::sources) {
    subject_ = build_subject(subject_options, scratch);
    if (!subject_) {
      save_verdict({ExitCode::wrong, model::Ending::compile_error, "the program does not build."},
                   run_options.report_file);
      return ExitCode::wrong;
    }
  } else {
    built_ = kind == InputKind::executable
                 ? std::unique_ptr<Runnable>(new Executable(run_options.files.front()))
                 : std::make_unique<PythonScript>(run_options);
    if (const auto missing = built_->unsimulated()) return conclude(refuse_to_simulate(*missing));
    subject_ = Subject{.process = process_of(*built_, subject_options)};
  }
  subject_->load_tool("replay");
  support::Process& process = subject_->process;
  process.time_limit = run_options.time_limit;
  process.memory_limit = most_memory();
  if (is_lesson()) {
    process.folder = scratch;
    process.environment[grading::protocol::token] = recording_token;
  } else {
    process.input = replayable_input(scratch);
  }
  return ExitCode::pass;
}

std::string RecordedProgram::lesson_case() const {
  const std::string& name = *subject_->process.environment.at(grading::protocol::only_case);
  return support::lines_of(subject_->description).at(0) +
         (name.empty() ? "" : " The case is " + name + ".");
}

bool RecordedProgram::is_own_file(const fs::path& file) const {
  return !is_lesson() || file.string().starts_with(answer_cache().folder.string());
}

RecordedRun RecordedProgram::run(nlohmann::json request, Output output) {
  const support::ScratchFolder results(scratch_->path());
  const fs::path messages = results.path() / "messages", report = results.path() / "report.json";
  request["output"] = messages;
  support::Process process = subject_->process;
  process.environment[model::replay_request] =
      request.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  process.environment[model::env::report] = report;
  if (run_options.profile) process.environment[model::env::profile] = "1";
  if (output == Output::hidden) process.streams = support::Streams::merge;
  const support::Outcome outcome = support::run(process);
  return {read_messages(messages), judge_run(process, outcome, views::read_report(report)),
          grading::protocol::decode(recording_token, outcome.channel)};
}

ExitCode RecordedProgram::conclude(RunVerdict verdict) const {
  if (run_options.strict) fail_on_notes(verdict);
  save_verdict(verdict, run_options.report_file);
  if (!verdict.message.empty() && verdict.ending != model::Ending::unsupported) {
    tell(verdict.message);
  }
  return verdict.code;
}

}  // namespace course::cli
