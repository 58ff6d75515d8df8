#include "cli/run/runner.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <set>

#include "cli/run/kernel_times.hpp"
#include "grading/machine.hpp"
#include "model/environment.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "views/finding.hpp"
#include "views/profile.hpp"

namespace course::cli {
namespace fs = std::filesystem;

std::size_t most_memory() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) / 4 * 3;
}

// A pipe that is silent may never be closed.
fs::path replayable_input(const fs::path& folder) {
  const fs::path ours = "/proc/self/fd/0";
  if (fs::is_regular_file(ours)) return fs::canonical(ours);
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (!fs::is_fifo(ours) || poll(&input, 1, 0) <= 0 || (input.revents & POLLHUP) == 0) return {};
  std::ofstream(folder / "input", std::ios::binary) << std::cin.rdbuf();
  return folder / "input";
}

namespace {

using model::Ending;
using model::ExitCode;

// Each process that uses CUDA leaves a report, and a script may start several. The ending is that
// of the one that says most about the run.
views::Report combined_report(const fs::path& folder) {
  const auto weight = [](const views::Report& report) {
    return report.ending == Ending::unsupported ? 2 : report.ending == Ending::stopped ? 1 : 0;
  };
  views::Report combined;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    if (file.extension() != ".json") continue;
    views::Report report = views::read_report(file);
    report.findings.insert(report.findings.begin(), combined.findings.begin(),
                           combined.findings.end());
    report.notes.insert(report.notes.begin(), combined.notes.begin(), combined.notes.end());
    report.kernels.insert(report.kernels.begin(), combined.kernels.begin(), combined.kernels.end());
    if (weight(report) >= weight(combined)) {
      combined = std::move(report);
    } else {
      combined.findings = std::move(report.findings);
      combined.notes = std::move(report.notes);
      combined.kernels = std::move(report.kernels);
    }
  }
  return combined;
}

class Runner {
 public:
  Runner(const Runnable& program, const RunRequest& request, const binary::Gpu& simulated)
      : program_(program), request_(request), simulated_(simulated) {}

  [[nodiscard]] RunVerdict simulate() const {
    if (const auto missing = program_.unsimulated()) return refuse_to_simulate(*missing);
    const support::Process process = simulation();
    const support::Outcome outcome = support::run(process);
    return judge_simulation(process, outcome);
  }

  // A program may write files or send messages, so it runs twice only if the user asks for that,
  // or for a profile, which has the times of both.
  [[nodiscard]] RunVerdict run_beside(const RealGpu& gpu) const {
    const GpuRequest wish = gpu_request(request_.device);
    const auto missing = program_.unsimulated();
    if (missing) tell(fmt::format("the simulator does not simulate {}.", missing->what));
    if (missing || wish == GpuRequest::gpu) {
      RunVerdict verdict = run_on_gpu({});
      tell(fmt::format("that ran on the {}, where nothing looks for mistakes.", gpu.name));
      return verdict;
    }
    if (wish == GpuRequest::both || request_.profile) return run_on_both(gpu);
    RunVerdict verdict = simulate();
    tell(fmt::format("that ran on the simulator. To run on the {}, add --device gpu.", gpu.name));
    return verdict;
  }

 private:
  [[nodiscard]] support::Process process_on(const binary::Gpu* simulated) const {
    support::Process process = program_.process_on(simulated);
    process.argv.insert(process.argv.end(), request_.arguments.begin(), request_.arguments.end());
    process.streams = support::Streams::inherit;
    process.time_limit = request_.time_limit;
    process.memory_limit = most_memory();
    process.file_size_limit = std::size_t{4} << 30;
    process.on_tick = [next = 10.0, limit = request_.time_limit](double seconds) mutable {
      if (seconds < next || (limit > 0 && next >= limit)) return;
      tell(fmt::format("still running after {:g} s.", next));
      next += std::min(next, 30.0);
    };
    return process;
  }

  [[nodiscard]] support::Process simulation() const {
    support::Process process = process_on(&simulated_);
    process.environment[model::env::report] = scratch_.path().string() + '/';
    process.environment[model::env::quiet] = std::nullopt;
    constexpr double longest_setting = 1e9;
    process.environment[model::env::time_allowed] =
        fmt::format("{}", std::min(process.time_limit, longest_setting));
    if (request_.profile) process.environment[model::env::profile] = "1";
    return process;
  }

  [[nodiscard]] RunVerdict judge_simulation(const support::Process& process,
                                            const support::Outcome& outcome) const {
    const views::Report report = combined_report(scratch_.path());
    const bool used_cuda =
        std::ranges::any_of(fs::directory_iterator(scratch_.path()),
                            [](const fs::path& file) { return file.extension() == ".json"; });
    return program_.review(judge_run(process, outcome, report), used_cuda);
  }

  [[nodiscard]] RunVerdict run_on_gpu(const fs::path& input, support::Environment more = {}) const {
    support::Process hardware = process_on(nullptr);
    hardware.environment.merge(more);
    grading::drop_inherited_simulator(hardware.environment);
    hardware.input = input;
    return judge_run(hardware, support::run(hardware), {});
  }

  [[nodiscard]] fs::path times_file() const { return scratch_.path() / "kernel-times"; }

  // The estimate is worth having even where no kernel can be timed.
  [[nodiscard]] support::Environment timer_if_profiling() const {
    if (!request_.profile) return {};
    try {
      return timing_kernels(times_file());
    } catch (const std::runtime_error& error) {
      tell(fmt::format("kernels cannot be timed on the GPU: {}", error.what()));
      return {};
    }
  }

  void show_profile(RunVerdict& real, const RealGpu& gpu) const {
    if (real.kernels.empty()) return;
    if (real.code == ExitCode::pass && fs::exists(times_file())) {
      add_measured_times(real.kernels, support::read_file(times_file()), gpu.name);
    }
    fmt::print(stderr, "{}", support::printable(views::describe_profile(real.kernels)));
    if (std::ranges::none_of(real.kernels, [](const auto& k) { return k.measured.has_value(); })) {
      tell(fmt::format("no kernel was timed on the {}, so these are only estimates.", gpu.name));
    }
  }

  // The output is the GPU's, and the findings are the simulator's.
  [[nodiscard]] RunVerdict run_on_both(const RealGpu& gpu) const {
    const fs::path input = replayable_input(scratch_.path());
    RunVerdict real = run_on_gpu(input, timer_if_profiling());

    tell(fmt::format("that was the {}. Now the simulator looks for mistakes.", gpu.name));
    support::Process check = simulation();
    check.input = input;
    check.streams = support::Streams::capture;
    check.environment[model::env::quiet] = "1";
    const auto outcome = support::run(check);
    const RunVerdict simulated = judge_simulation(check, outcome);
    real.kernels = simulated.kernels;
    show_profile(real, gpu);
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

  const Runnable& program_;
  const RunRequest& request_;
  const binary::Gpu& simulated_;
  support::ScratchFolder scratch_;
};

}  // namespace

RunVerdict run_and_judge(const Runnable& program, const RunRequest& request,
                         const binary::Gpu& simulated, const std::optional<RealGpu>& real) {
  const Runner runner(program, request, simulated);
  return real ? runner.run_beside(*real) : runner.simulate();
}

}  // namespace course::cli
