// `course run`: builds and runs any CUDA program, and names its mistakes.
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iostream>

#include "cli/command.hpp"
#include "cli/device.hpp"
#include "cli/places.hpp"
#include "cli/run/closed_libraries.hpp"
#include "cli/run/device_variables.hpp"
#include "cli/run/program.hpp"
#include "cudart/probe.hpp"
#include "cudart/scope.hpp"
#include "grading/machine.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/typed.hpp"
#include "views/finding.hpp"
#include "views/progress.hpp"
#include "views/report.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

using model::Ending;

struct RunVerdict {
  ExitCode code = ExitCode::pass;
  Ending ending = Ending::exit;
  std::string message;
  std::vector<model::Diagnostic> findings, notes;
  std::string where;  // What the simulator said as it stopped
  std::optional<model::Progress> progress;
};

void tell(const std::string& text) { fmt::print(stderr, "{}", support::wrap("course: " + text)); }

std::size_t most_memory() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) / 4 * 3;
}

// A program that runs twice must read its input twice. A pipe that is silent may never be closed.
fs::path replayable_input(const fs::path& folder) {
  const fs::path ours = "/proc/self/fd/0";
  if (fs::is_regular_file(ours)) return fs::canonical(ours);
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (!fs::is_fifo(ours) || poll(&input, 1, 0) <= 0 || (input.revents & POLLHUP) == 0) return {};
  std::ofstream(folder / "input", std::ios::binary) << std::cin.rdbuf();
  return folder / "input";
}

RunVerdict judge_run(const support::Process& process, const support::Outcome& outcome,
                     const views::Report& report) {
  if (report.ending == Ending::unsupported) {
    return {ExitCode::not_simulated, report.ending, report.message, report.findings, report.notes};
  }
  RunVerdict verdict{.findings = report.findings, .notes = report.notes, .where = report.message};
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

// If the run has a finding of its own, these are most likely the same mistake.
void add_warned_mistakes(RunVerdict& verdict, const std::vector<sim::Finding>& warned) {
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

void shorten_paths(std::vector<model::Diagnostic>& diagnostics) {
  for (auto& diagnostic : diagnostics) {
    for (auto& location : diagnostic.locations) {
      if (!location.file.empty()) location.file = shown_path(location.file);
    }
  }
}

class Run : public Command {
  void declare(Options& options) override {
    options.add("files", sources_, "The .cu and .cpp files of one program").required = true;
    options.add("--device", device_, device_help);
    options.add("--nvcc", nvcc_flags_, "More flags for nvcc, in quotes");
    options.add("--report", report_file_, "Write the findings to this file as JSON");
    options.add("--timeout", time_limit_, "Seconds that it may run: 60, or 0 for no limit");
    options.add("--profile", profile_, "Count instructions, sectors and conflicts for each line");
    options.add("--strict", strict_, "Fail on notes too, such as memory that is never freed");
    options.after_dashes = &arguments_;
  }

  ExitCode run() override {
    check_request();
    const Devices devices = choose_devices(device_);
    const binary::Gpu* twin =
        devices.real ? binary::find_gpu(devices.real->architecture.sm_name()) : devices.simulated;
    const binary::Gpu& gpu = twin != nullptr ? *twin : binary::default_gpu();
    const auto flags = program_flags(support::flag_words(nvcc_flags_), gpu);
    // This fails early if it cannot write, and leaves no older report behind.
    if (!support::is_stream(report_file_)) save({.ending = Ending::running});

    const support::ScratchFolder scratch;
    const fs::path program = scratch.path() / "program";
    RunVerdict verdict{ExitCode::wrong, Ending::compile_error, "the program does not build."};
    const support::Outcome build = build_program(sources_, flags, program);
    const auto closed =
        build.ok() ? closed_library_linked(program) : closed_library_missed(build.out);
    if (closed && !devices.real) {
      verdict = {ExitCode::not_simulated, Ending::unsupported, cudart::not_simulated(*closed)};
      fmt::print(stderr, "\n{}\n{}\n", verdict.message, cudart::no_mistake_of_yours);
    } else if (build.ok()) {
      verdict = devices.real ? run_beside_gpu(program, gpu, *devices.real, closed)
                             : simulate(program, gpu);
      add_warned_mistakes(verdict, device_variables_used_by_host(build.out, program));
      if (strict_) fail_on_notes(verdict);
    }
    save(verdict);
    // The simulator has named what it lacks already.
    if (!verdict.message.empty() && verdict.ending != Ending::unsupported) tell(verdict.message);
    return verdict.code;
  }

  void check_request() const {
    if (!(time_limit_ >= 0)) throw std::runtime_error("--timeout must be 0 or more seconds");
    if ((profile_ || strict_) && gpu_request(device_) == GpuRequest::gpu) {
      throw std::runtime_error(fmt::format(
          "{} needs the simulator, and the device `gpu` runs without it. Use --device both or sim",
          profile_ ? "--profile" : "--strict"));
    }
    for (const auto& source : sources_) {
      if (!fs::is_regular_file(source)) {
        throw std::runtime_error(
            fmt::format("there is no file {}. Arguments for the program go after `--`", source));
      }
      std::error_code ignored;
      if (fs::equivalent(source, report_file_, ignored)) {
        throw std::runtime_error("--report would overwrite " + source);
      }
    }
  }

  void save(RunVerdict verdict) const {
    if (report_file_.empty()) return;
    shorten_paths(verdict.findings);
    shorten_paths(verdict.notes);
    if (!verdict.where.empty()) verdict.message += "\n" + verdict.where;
    support::write_file(report_file_,
                        views::report_json({verdict.ending, verdict.message, verdict.findings,
                                            verdict.notes, verdict.progress}));
  }

  [[nodiscard]] support::Process process_for(const fs::path& program) const {
    support::Process process{.argv = {program},
                             .streams = support::Streams::inherit,
                             .time_limit = time_limit_,
                             .memory_limit = most_memory(),
                             .file_size_limit = std::size_t{4} << 30};
    process.argv.insert(process.argv.end(), arguments_.begin(), arguments_.end());
    process.on_tick = [next = 10.0, limit = time_limit_](double seconds) mutable {
      if (seconds < next || (limit > 0 && next >= limit)) return;
      tell(fmt::format("still running after {:g} s.", next));
      next += std::min(next, 30.0);
    };
    return process;
  }

  [[nodiscard]] support::Process simulation_of(const fs::path& program,
                                               const binary::Gpu& gpu) const {
    support::Process process = process_for(program);
    process.environment = simulated_on(gpu);
    process.environment[cudart::env::report] = report_beside(program);
    process.environment[cudart::env::quiet] = std::nullopt;
    if (profile_) process.environment[cudart::env::profile] = "1";
    return process;
  }

  static fs::path report_beside(const fs::path& program) { return program.string() + ".json"; }

  [[nodiscard]] RunVerdict simulate(const fs::path& program, const binary::Gpu& gpu) const {
    const support::Process process = simulation_of(program, gpu);
    const auto outcome = support::run(process);
    return judge_run(process, outcome, views::read_report(report_beside(program)));
  }

  // A program may write files or send messages, so it runs twice only if the user asks for that.
  [[nodiscard]] RunVerdict run_beside_gpu(const fs::path& program, const binary::Gpu& twin,
                                          const RealGpu& gpu,
                                          std::optional<std::string_view> closed_library) const {
    const GpuRequest request = gpu_request(device_);
    if (request == GpuRequest::both) return run_on_both(program, twin, gpu);
    if (request == GpuRequest::gpu || closed_library) {
      if (closed_library) {
        tell(fmt::format("the simulator does not simulate {}.", *closed_library));
      }
      RunVerdict verdict = run_on_gpu(program, {});
      tell(fmt::format("that ran on the {}, where nothing looks for mistakes.", gpu.name));
      return verdict;
    }
    RunVerdict verdict = simulate(program, twin);
    tell(fmt::format("that ran on the simulator. To run on the {}, add --device gpu.", gpu.name));
    return verdict;
  }

  [[nodiscard]] RunVerdict run_on_gpu(const fs::path& program, const fs::path& input) const {
    support::Process hardware = process_for(program);
    grading::drop_inherited_simulator(hardware.environment);
    hardware.input = input;
    return judge_run(hardware, support::run(hardware), {});
  }

  // The output is the GPU's, and the findings are the simulator's.
  [[nodiscard]] RunVerdict run_on_both(const fs::path& program, const binary::Gpu& twin,
                                       const RealGpu& gpu) const {
    const fs::path input = replayable_input(program.parent_path());
    RunVerdict real = run_on_gpu(program, input);

    tell(fmt::format("that was the {}. Now the simulator looks for mistakes.", gpu.name));
    support::Process check = simulation_of(program, twin);
    check.input = input;
    check.streams = support::Streams::capture;
    check.environment[cudart::env::quiet] = "1";
    const auto outcome = support::run(check);
    const RunVerdict simulated =
        judge_run(check, outcome, views::read_report(report_beside(program)));
    if (profile_) fmt::print(stderr, "{}", outcome.err);
    for (const auto& finding : simulated.findings) {
      fmt::print(stderr, "{}", support::wrap(views::describe(finding)));
    }
    // Remarks are about the simulator's run, and the output was the GPU's.
    std::ranges::copy_if(simulated.notes, std::back_inserter(real.notes),
                         [](const auto& note) { return note.severity() == model::Severity::note; });
    for (const auto& note : real.notes)
      fmt::print(stderr, "{}", support::wrap(views::describe(note)));
    if (!simulated.findings.empty()) {
      return {ExitCode::wrong, Ending::finding, real.message, simulated.findings, real.notes};
    }
    if (real.code == ExitCode::pass && simulated.code != ExitCode::pass) {
      real.message =
          "the search for mistakes was not finished. On the simulator, " + simulated.message;
    }
    return real;
  }

  std::vector<std::string> sources_;
  std::vector<std::string> arguments_;
  std::string device_;
  std::string nvcc_flags_;
  std::string report_file_;
  double time_limit_ = 60;
  bool profile_ = false;
  bool strict_ = false;
};

const Registration<Run> run_command("run", "Build and run a CUDA program, and name its mistakes");

}  // namespace
}  // namespace course::cli
