#include "cli/exercise/grade.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "binary/compatibility.hpp"
#include "cli/exercise/checks.hpp"
#include "cli/exercise/compile.hpp"
#include "cli/exercise/diagnostics.hpp"
#include "cli/terminal.hpp"
#include "grading/protocol.hpp"
#include "support/cache.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

std::vector<CheckPlan> chosen_checks(const Exercise& exercise,
                                     const std::vector<std::string>& only) {
  std::vector<CheckPlan> plans = list_checks(exercise);
  std::vector<std::string> ids;
  for (const auto& plan : plans) ids.push_back(plan.id);
  for (const auto& id : only) {
    if (std::ranges::count(ids, id) > 0) continue;
    throw std::runtime_error(fmt::format("{} has no check `{}`. Its checks are {}",
                                         exercise.label(), id, support::listed(ids)));
  }
  std::erase_if(plans, [&](const CheckPlan& plan) {
    return !only.empty() && std::ranges::count(only, plan.id) == 0;
  });
  return plans;
}

class Grader {
 public:
  Grader(const Exercise& exercise, const Answer& answer, const GradeOptions& options)
      : exercise_(exercise),
        answer_(answer),
        options_(options),
        simulated_(options.devices.simulated != nullptr ? *options.devices.simulated
                                                        : *binary::find_gpu(exercise.device)),
        plans_(chosen_checks(exercise, options.only_checks)) {}

  ExerciseResult run() {
    ExerciseResult result = blank_result();
    provide(exercise_.needs);  // A download speaks before the status line does.
    try {
      progress("Compiling");
      const auto meanwhile = start_build_for_gpu();
      const fs::path program = build({});
      progress("Checking on the simulator");
      on_simulator(program, result);
      result.warnings = for_learner(first_warnings(output_beside(program), answer_));
      if (options_.devices.real) on_gpu(program, result);
    } catch (const BuildError& error) {
      result.build_error = for_learner(error.what());
    }
    progress("");
    for (auto& check : result.checks) {
      check.message = for_learner(check.message);
      if (check.status == Status::skipped) check.max_score = 0;
    }
    point_out_strays(exercise_, answer_, result);
    return result;
  }

 private:
  [[nodiscard]] ExerciseResult blank_result() const {
    const auto& real = options_.devices.real;
    ExerciseResult result{.kind = exercise_.kind,
                          .id = exercise_.id,
                          .title = exercise_.title,
                          .steps = exercise_.steps,
                          .simulated = gpu_label(simulated_.name, simulated_.architecture),
                          .gpu = real ? gpu_label(real->name, real->architecture) : "",
                          .gpu_skipped = real ? exercise_.why_not_on(*real) : "",
                          .seed = options_.seed,
                          .fingerprint = answer_.fingerprint(),
                          .partial = !options_.only_checks.empty() || !options_.only_case.empty()};
    for (const auto& plan : plans_) {
      result.checks.push_back(
          {.id = plan.id,
           .name = plan.name,
           .step = plan.step,
           .status = plan.on_simulator ? Status::not_run : Status::skipped,
           .message = plan.on_simulator ? "The answer does not build." : "It needs a real GPU."});
    }
    return result;
  }

  [[nodiscard]] fs::path build(std::vector<std::string> extra_flags) const {
    return build_checks(
        exercise_, answer_,
        {std::move(extra_flags), options_.jobs, options_.cancel, options_.same_host_code});
  }

  [[nodiscard]] CheckRun run_of(const fs::path& program) const {
    return {.program = program,
            .seed = options_.seed,
            .only_case = options_.only_case,
            .time_limit = options_.time_limit > 0 ? options_.time_limit : exercise_.time_limit,
            .cancel = options_.cancel};
  }

  // A slow check that started last would run alone, with the other cores idle.
  void on_simulator(const fs::path& program, ExerciseResult& result) const {
    std::vector<std::size_t> order;
    for (std::size_t index = 0; index < plans_.size(); ++index) {
      if (plans_[index].on_simulator) order.push_back(index);
    }
    std::ranges::stable_partition(order, [&](std::size_t index) { return plans_[index].slow; });
    support::in_parallel(order.size(), options_.jobs, [&](std::size_t turn) {
      check_on_simulator(program, plans_[order[turn]], result.checks[order[turn]]);
    });
  }

  void check_on_simulator(const fs::path& program, const CheckPlan& plan,
                          CheckResult& check) const {
    CheckRun run = run_of(program);
    run.reuse = options_.reuse_results;
    if (plan.machines.empty()) {
      run.environment = simulated_on(simulated_);
      run_check(exercise_, run, check);
    }
    std::string notes;  // Those of the last machine that had any
    for (const auto& tag : plan.machines) {
      const CheckMachine machine = check_machine(tag);
      run.environment = machine.environment;
      run_check(exercise_, run, check);
      if (check.status != Status::passed) {
        check.machine = machine.label;
        return;
      }
      if (check.message.empty()) check.message = notes;
      notes = check.message;
    }
  }

  // Fills the cache for with_cubin_for_gpu() on a spare core, if it looks as if that will build.
  [[nodiscard]] std::future<fs::path> start_build_for_gpu() const {
    const auto list = answer_.files.find(exercise_.architectures);
    if (!options_.devices.real || options_.jobs < 4 || list == answer_.files.end() ||
        exercise_.only_on_device)
      return {};
    const std::string image = options_.devices.real->architecture.sm_name();
    if (support::contains(list->second, "\n" + image)) return {};
    return std::async(std::launch::async, [this, image] { return build({gencode_flag(image)}); });
  }

  // The simulator never sees the added cubin, so having a GPU cannot change its verdict.
  [[nodiscard]] fs::path with_cubin_for_gpu(const fs::path& program) const {
    if (exercise_.only_on_device) return program;
    const auto architecture = options_.devices.real->architecture;
    for (const auto& module : binary::modules_of(binary::read_binary(program))) {
      const auto selection = binary::select_image(module, architecture);
      if (selection.image && !selection.needs_jit()) continue;
      try {
        return build({gencode_flag(architecture.sm_name())});
      } catch (const BuildError&) {
        break;  // The GPU may be newer than the toolkit. PTX can still run there.
      }
    }
    return program;
  }

  void on_gpu(const fs::path& program, ExerciseResult& result) const {
    std::vector<std::size_t> repeated;
    std::vector<std::size_t> timed;
    for (std::size_t index = 0; index < plans_.size(); ++index) {
      if (!plans_[index].on_gpu) continue;
      if (!result.gpu_skipped.empty() && !plans_[index].on_any_gpu) {
        if (!plans_[index].on_simulator) result.checks[index].message = result.gpu_skipped;
      } else if (plans_[index].on_simulator) {
        if (result.checks[index].status == Status::passed) repeated.push_back(index);
      } else if (result.passed()) {
        timed.push_back(index);
      } else {
        result.checks[index].message = "It runs on the GPU once the other checks pass.";
      }
    }
    if (repeated.empty() && timed.empty()) return;

    progress("Checking on " + result.gpu);
    const fs::path gpu_program = with_cubin_for_gpu(program);
    const auto start = [&](std::size_t index) {
      check_on_gpu(gpu_program, plans_[index], result.gpu, result.checks[index]);
    };
    // Starting the driver is most of a check's time, so a few start together. Those that time a
    // kernel have the GPU alone.
    const int together = options_.devices.real->exclusive ? 1 : std::min(options_.jobs, 4);
    support::in_parallel(repeated.size(), together,
                         [&](std::size_t index) { start(repeated[index]); });
    std::ranges::for_each(timed, start);
  }

  void check_on_gpu(const fs::path& program, const CheckPlan& plan, const std::string& gpu,
                    CheckResult& check) const {
    CheckRun run = run_of(program);
    run.environment[grading::protocol::on_gpu] = gpu;
    run.reuse = options_.reuse_results && plan.on_simulator;  // Times are measured afresh.
    // The driver starts in half the time with one hardware queue in place of eight. Streams then
    // overlap less, which only matters to a check that measures time.
    if (plan.on_simulator) run.environment["CUDA_DEVICE_MAX_CONNECTIONS"] = "1";
    run.time_limit *= 2;  // Starting the driver can take seconds.
    CheckResult hardware = check;
    run_check(exercise_, run, hardware);
    if (!plan.on_simulator) hardware.max_score = 0;
    if (hardware.status == Status::failed) hardware.machine = gpu;
    if (hardware.status == Status::failed || !plan.on_simulator) check = hardware;
    check.ran_on_gpu = hardware.status != Status::skipped;
  }

  [[nodiscard]] std::string for_learner(const std::string& text) const {
    return support::printable(
        support::replace_entry_paths(text, answer_cache().folder, answer_.shown_folder));
  }

  void progress(const std::string& activity) const {
    if (!options_.show_progress) return;
    show_status(activity.empty()
                    ? ""
                    : fmt::format("{}: {}...", support::capitalized(exercise_.label()), activity));
  }

  const Exercise& exercise_;
  const Answer& answer_;
  const GradeOptions& options_;
  const binary::Gpu& simulated_;
  std::vector<CheckPlan> plans_;
};

}  // namespace

ExerciseResult grade(const Exercise& exercise, const Answer& answer, const GradeOptions& options) {
  return Grader(exercise, answer, options).run();
}

}  // namespace course::cli
