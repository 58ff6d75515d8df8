// `course debug`: stops a program's kernels, and shows their variables.
#include <algorithm>
#include <csignal>

#include "cli/command.hpp"
#include "cli/exercise/compile.hpp"
#include "cli/lesson/drill.hpp"
#include "cli/places.hpp"
#include "cli/subject/subject.hpp"
#include "debugger/dap/adapter.hpp"
#include "debugger/prompt/prompt.hpp"
#include "model/environment.hpp"

#include "support/files.hpp"
#include "views/report.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

class Debug : public Command {
  void declare(Options& options) override {
    subject_.declare(options);
    options.all.front().required = false;  // An editor can name the program instead.
    options.add("-x,--ex", prompt_.commands, "Run this command first; may be repeated");
    options.add("--batch", prompt_.batch, "Leave after those commands");
    options.add("--dap", for_editor_, "Speak the Debug Adapter Protocol on stdin and stdout");
    options.add("--report", report_file_, "Write the findings to this file as JSON");
    options.add("--timeout", time_limit_,
                "Seconds between stops: 60 with --batch, or 0 for no limit");
    options.add("--profile", profile_,
                "Estimate each kernel's time and limiter, and count each line's costs");
    options.add("--strict", prompt_.strict, "With --batch, fail on notes too");
  }

  ExitCode run() override {
    take_files_from_commands();
    check_request();
    // The agent may die at any moment. An ignored signal would stay ignored in the program.
    std::signal(SIGPIPE, [](int) {});
    const support::ScratchFolder scratch;
    if (for_editor_) {
      debugger::serve_editor([&](const debugger::LaunchRequest& request) {
        auto target = build(as_launched(request), scratch.path());
        if (!target) throw std::runtime_error("The program does not build. See the debug console.");
        return std::move(*target);
      });
      return ExitCode::pass;
    }
    auto target = build(subject_, scratch.path());
    if (!target) return ExitCode::wrong;
    prompt_.history_file = course_root() / ".course" / "debugger-history";
    return debugger::run_prompt(std::move(*target), prompt_);
  }

  // In `-x run a.cu`, the option takes both words.
  void take_files_from_commands() {
    if (!subject_.files.empty()) return;
    auto& words = prompt_.commands;
    const auto is_subject = [](const std::string& word) {
      std::error_code ignored;
      return (fs::path(word).has_extension() && fs::is_regular_file(word, ignored)) ||
             (!word.empty() && word[0] >= '0' && word[0] <= '9') || names_drill(word);
    };
    std::ranges::copy_if(words, std::back_inserter(subject_.files), is_subject);
    std::erase_if(words, is_subject);
  }

  void check_request() const {
    if (subject_.files.empty() && !for_editor_)
      throw std::runtime_error("name a .cu file, or the number of a lesson, or a drill");
    if (for_editor_ && (prompt_.batch || !prompt_.commands.empty()))
      throw std::runtime_error(
          "with --dap the editor gives the commands, so -x and --batch have no use");
    if (time_limit_ != unset && !(time_limit_ >= 0))
      throw std::runtime_error("--timeout must be 0 or more seconds");
    for (const auto& file : subject_.files) {
      std::error_code ignored;
      if (fs::equivalent(file, report_file_, ignored))
        throw std::runtime_error("--report would overwrite " + file);
    }
  }

  [[nodiscard]] SubjectOptions as_launched(const debugger::LaunchRequest& request) const {
    SubjectOptions options = subject_;
    if (options.files.empty()) options.files = request.files;
    if (options.files.empty())
      throw std::runtime_error("The launch configuration names no program or lesson.");
    if (!request.arguments.empty()) options.arguments = request.arguments;
    if (!request.nvcc_flags.empty()) options.nvcc_flags = request.nvcc_flags;
    if (!request.device.empty()) options.device = request.device;
    return options;
  }

  [[nodiscard]] std::optional<debugger::Target> build(SubjectOptions options,
                                                      const fs::path& scratch) const {
    options.device_debug = true;
    const fs::path report =
        report_file_.empty() ? scratch / "report.json" : fs::absolute(report_file_);
    // This fails early if it cannot write, and leaves no older report behind.
    if (!support::is_stream(report)) support::write_file(report, views::report_json({}), false);
    auto subject = build_subject(options, scratch);
    if (!subject) return std::nullopt;
    subject->load_tool("debugger-agent");
    subject->process.environment[model::env::report] = report;
    subject->process.environment[model::env::time_limit] = std::nullopt;
    if (profile_) subject->process.environment[model::env::profile] = "1";
    debugger::Target target{.process = subject->process,
                            .time_limit = time_limit_ != unset ? time_limit_
                                          : prompt_.batch      ? 60
                                                               : 0};
    if (subject->answer_folder.empty()) return target;
    target.process.folder = scratch;
    target.answer_folder = shown_path(subject->answer_folder);
    target.cache_folder = answer_cache().folder;
    target.description = subject->description;
    return target;
  }

  static constexpr double unset = -1e9;

  SubjectOptions subject_;
  debugger::PromptOptions prompt_;
  std::string report_file_;
  double time_limit_ = unset;
  bool for_editor_ = false;
  bool profile_ = false;
};

const Registration<Debug> debug_command("debug",
                                        "Stop in a program's kernels, and see their variables");

}  // namespace
}  // namespace course::cli
