/// @file
/// Runs a program, or a lesson's check, with the tool of common/replay loaded into it.
#pragma once

#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <vector>

#include "cli/run/runner.hpp"
#include "cli/subject/subject.hpp"
#include "grading/protocol.hpp"
#include "support/files.hpp"

namespace course::cli {

struct RecordedRun {
  std::vector<nlohmann::json> messages;  ///< From the tool
  RunVerdict verdict;
  std::vector<grading::protocol::Record> records;  ///< From a lesson's check
};

class RecordedProgram {
 public:
  enum class Output { shown, hidden };

  /// The options that choose the program, and those of `run`.
  void declare(Options& options);

  /// Any code but `pass` means that the program cannot run, which it has then explained.
  ExitCode build();
  [[nodiscard]] bool is_lesson() const { return !subject_->answer_folder.empty(); }
  /// For a lesson: which check and case it runs.
  [[nodiscard]] std::string lesson_case() const;
  [[nodiscard]] bool is_own_file(const std::filesystem::path& file) const;

  /// A check's output is never shown.
  RecordedRun run(nlohmann::json request, Output output);
  /// Does what `run` does with its verdict, and gives the exit code.
  ExitCode conclude(RunVerdict verdict) const;

  SubjectOptions subject_options;
  RunRequest run_options;

 private:
  std::optional<support::ScratchFolder> scratch_;
  std::unique_ptr<Runnable> built_;  ///< If the user has given no sources
  std::optional<Subject> subject_;
};

}  // namespace course::cli
