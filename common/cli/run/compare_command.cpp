// `course compare`: profiles two programs, and says what differs and which is faster.
#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/device.hpp"
#include "cli/run/runner.hpp"
#include "cli/terminal.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "views/comparison.hpp"
#include "views/finding.hpp"

namespace course::cli {
namespace {

namespace fs = std::filesystem;

/// What `course run --profile` made of one program.
struct ProfiledRun {
  support::Outcome outcome;
  views::Report report;

  /// Why it did not pass, without the profile that it may have printed too.
  [[nodiscard]] std::string trouble() const {
    if (report.kernels.empty() && report.findings.empty()) return outcome.err;
    std::string text;
    for (const auto& finding : report.findings) text += views::describe(finding) + "\n\n";
    if (!report.message.empty()) text += support::capitalized(report.message) + '\n';
    return support::wrap(text);
  }
};

class Compare : public Command {
  void declare(Options& options) override {
    options
        .add("files", request_.files,
             "Two versions of a program, and then any source files that both are built with")
        .required = true;
    request_.declare_program(options);
    request_.declare_run(options);
    options.add("--json", json_, "Print both profiles and the result as JSON");
  }

  ExitCode run() override {
    if (request_.files.size() < 2) {
      throw std::runtime_error("compare takes two files. For one, use `run --profile`");
    }
    choose_devices(request_.device);
    for (const std::size_t side : {0, 1}) check_request(request_for(side));
    const support::ScratchFolder scratch;
    const fs::path input = replayable_input(scratch.path());

    ExitCode code = ExitCode::pass;
    views::ProgramPair programs;
    std::array<std::string, 2> printed;
    for (const std::size_t side : {0, 1}) {
      const std::string file = support::printable_line(request_.files[side]);
      show_status("Profiling " + file);
      const ProfiledRun run = profile(request_for(side), input, scratch.path() / "report.json");
      show_status("");
      programs[side] = {file, run.report.kernels};
      if (run.report.ending == model::Ending::unsupported && run.report.findings.empty() &&
          programs[side].is_sampled()) {
        code = ExitCode::not_simulated;
      } else if (!run.outcome.ok()) {
        fmt::print(stderr, "{}", run.trouble());
        tell(fmt::format("{} does not run cleanly to its end, so nothing is compared.", file));
        const bool exited = run.outcome.ending == support::Ending::exited;
        return exited ? static_cast<ExitCode>(run.outcome.code) : ExitCode::wrong;
      }
      if (run.report.kernels.empty()) {
        throw std::runtime_error(file + " launches no kernel, so there is nothing to compare");
      }
      printed[side] = run.outcome.out;
    }
    fmt::print("{}",
               json_ ? views::comparison_json(programs) : views::describe_comparison(programs));
    std::fflush(stdout);
    if (code == ExitCode::pass && printed[0] != printed[1]) {
      tell("the two print different text. See that they still do the same job.");
    }
    return code;
  }

  [[nodiscard]] RunRequest request_for(std::size_t side) const {
    RunRequest request = request_;
    request.files.erase(request.files.begin() + (side == 0 ? 1 : 0));
    // Estimates need the simulator, even where the times come from a GPU.
    if (gpu_request(request.device) == GpuRequest::gpu) request.device = "both";
    return request;
  }

  // Each run is a process of its own, so that nothing that it prints gets into the comparison.
  static ProfiledRun profile(const RunRequest& request, const fs::path& input,
                             const fs::path& report) {
    support::Process run{
        .argv = {fs::read_symlink("/proc/self/exe"), "run", "--profile", "--report", report,
                 fmt::format("--timeout={}", request.time_limit)},
        .input = input};
    std::vector<std::string>& words = run.argv;
    if (!request.device.empty()) words.push_back("--device=" + request.device);
    if (!request.nvcc_flags.empty()) words.push_back("--nvcc=" + request.nvcc_flags);
    for (const std::string& package : request.packages) words.push_back("--with=" + package);
    words.insert(words.end(), request.files.begin(), request.files.end());
    words.emplace_back("--");
    words.insert(words.end(), request.arguments.begin(), request.arguments.end());
    support::Outcome outcome = support::run(run);
    return {std::move(outcome), views::read_report(report)};
  }

  RunRequest request_;
  bool json_ = false;
};

const Registration<Compare> compare_command("compare",
                                            "Say which of two programs is faster, and why");

}  // namespace
}  // namespace course::cli
