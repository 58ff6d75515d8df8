#include "cli/subject/subject.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <future>

#include "binary/compatibility.hpp"
#include "cli/device.hpp"
#include "cli/exercise/checks.hpp"
#include "cli/exercise/compile.hpp"
#include "cli/lesson/catalog.hpp"
#include "cli/lesson/drill.hpp"
#include "cli/lesson/nearest.hpp"
#include "cli/places.hpp"
#include "cli/run/program.hpp"
#include "model/environment.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"
#include "support/typed.hpp"

namespace course::cli {
namespace fs = std::filesystem;

// $COURSE_DEVICE may ask for a real GPU, and that is no mistake here.
const binary::Gpu* chosen_gpu(const std::string& device) {
  if (!device.empty() && gpu_request(device) != GpuRequest::if_present) {
    throw std::runtime_error(
        "this command works only on the simulator. Use --device sim, or sim:sm_90 for another GPU");
  }
  const std::string text =
      device.empty() ? support::environment_variable("COURSE_DEVICE").value_or("") : device;
  const bool is_named = device.empty() ? text.starts_with("sim:") : text != "auto";
  return is_named ? choose_devices(text).simulated : nullptr;
}

namespace {

bool names_exercise(const std::vector<std::string>& files) {
  return files.size() == 1 && !fs::is_regular_file(files[0]) &&
         !fs::path(files[0]).has_extension() &&
         (std::isdigit(static_cast<unsigned char>(files[0][0])) != 0 || names_drill(files[0]));
}

// Only PTX keeps all of nvcc's debug information, so each architecture gets its PTX too.
void add_debug_flags(std::vector<std::string>& flags) {
  std::vector<std::string> wanted{"-G"};
  for (const auto& word : flags) {
    const auto number = support::before_any(support::after(word, "arch=compute_"), ",");
    if (!number.empty() && !support::contains(support::after(word, ","), "compute_"))
      wanted.push_back(gencode_flag("compute_" + std::string(number)));
  }
  for (const auto& flag : wanted) {
    if (std::ranges::count(flags, flag) == 0) flags.push_back(flag);
  }
}

std::optional<Subject> program_subject(const SubjectOptions& options, const fs::path& scratch) {
  for (const auto& file : options.files) {
    if (fs::is_regular_file(file)) continue;
    if (options.files.size() == 1 && in_checkout() &&
        file.find_first_of("./") == std::string::npos) {
      throw std::runtime_error(
          fmt::format("there is no file {}, and no such drill. {}`make drills` lists them all",
                      file, suggestion(file, drill_names())));
    }
    throw std::runtime_error(
        fmt::format("there is no file {}. Arguments for the program go after `--`", file));
  }
  if (options.solution || !(options.answer_folder + options.check + options.only_case).empty()) {
    throw std::runtime_error(
        "--from, --solution, --check and --case are only for a lesson or a drill");
  }
  const binary::Gpu* const named = chosen_gpu(options.device);
  const binary::Gpu& gpu = named != nullptr ? *named : binary::default_gpu();
  auto flags = support::flag_words(options.nvcc_flags);
  if (options.device_debug) add_debug_flags(flags);
  const fs::path program = scratch / "program";
  if (!build_program(options.files, program_flags(flags, gpu), program).ok()) {
    fmt::print(stderr, "course: the program does not build.\n");
    return std::nullopt;
  }
  Subject subject{.process = {.argv = {program},
                              .environment = simulated_on(gpu),
                              .streams = support::Streams::inherit}};
  std::ranges::copy(options.arguments, std::back_inserter(subject.process.argv));
  subject.process.environment[model::env::quiet] = std::nullopt;
  return subject;
}

// The PTX of one architecture is quicker to build than the answer's whole list.
fs::path build_for_debugging(const Exercise& as_graded, const Answer& answer,
                             std::optional<binary::Architecture> architecture, int jobs) {
  Exercise exercise = as_graded;
  BuildOptions build{{"-G"}, jobs};
  if (architecture && !exercise.architectures.empty()) {
    exercise.architectures.clear();
    build.extra_nvcc_flags.push_back(gencode_flag(architecture->compute_name()));
    // The device linker needs a cubin.
    if (exercise.rdc) build.extra_nvcc_flags.push_back(gencode_flag(architecture->sm_name()));
  }
  return build_checks(exercise, answer, build);
}

// That of the image which this GPU would run.
std::optional<binary::Architecture> architecture_run(const fs::path& program,
                                                     const binary::Gpu& gpu) {
  for (const auto& module : binary::modules_of(binary::read_binary(program))) {
    if (const auto image = binary::select_image(module, gpu.architecture).image)
      return image->architecture;
  }
  return std::nullopt;
}

const CheckResult& check_to_look_at(const ExerciseResult& result) {
  if (const CheckResult* failure = result.first_failure()) return *failure;
  const auto passed = std::ranges::find(result.checks, Status::passed, &CheckResult::status);
  if (passed == result.checks.end()) throw std::runtime_error("this check needs a real GPU");
  return *passed;
}

CheckMachine machine_of(const CheckPlan& plan, const CheckResult& check, const binary::Gpu& usual) {
  for (const auto& tag : plan.machines) {
    CheckMachine machine = check_machine(tag);
    if (check.machine.empty() || check.machine == machine.label) return machine;
  }
  return {&usual, simulated_on(usual)};
}

std::optional<Subject> exercise_subject(const SubjectOptions& options) {
  const Exercise exercise = find_exercise(options.files[0]);
  if (!options.only_case.empty() && options.check.empty()) {
    throw std::runtime_error("--case needs --check");
  }
  if (!options.nvcc_flags.empty() || !options.arguments.empty()) {
    throw std::runtime_error("a " + exercise.kind +
                             " takes no --nvcc, and no arguments after `--`");
  }
  const fs::path folder = options.solution                ? exercise.solution_folder
                          : options.answer_folder.empty() ? exercise.learner_folder
                                                          : fs::absolute(options.answer_folder);
  if (!fs::is_directory(folder)) throw std::runtime_error(shown_path(folder) + " is not a folder");
  const Answer answer = read_answer(exercise, folder);

  const binary::Gpu* const named = chosen_gpu(options.device);
  GradeOptions grading{.devices = {.simulated = named},
                       .seed = options.seed,
                       .only_case = options.only_case,
                       .show_progress = true};
  if (!options.check.empty()) grading.only_checks = {options.check};
  const binary::Gpu& usual = named != nullptr ? *named : *binary::find_gpu(exercise.device);
  const auto plans = list_checks(exercise);
  // Most answers have an image for the GPU itself, so a spare core fills the cache with that.
  const auto meanwhile = std::async(
      options.device_debug && grading.jobs > 1 ? std::launch::async : std::launch::deferred,
      [&] { return build_for_debugging(exercise, answer, usual.architecture, 1); });
  const ExerciseResult result = grade(exercise, answer, grading);
  if (!result.build_error.empty()) {
    fmt::print(stderr, "{}\ncourse: the answer does not build.\n", result.build_error);
    return std::nullopt;
  }
  const CheckResult& check = check_to_look_at(result);
  const CheckMachine machine =
      machine_of(*std::ranges::find(plans, check.id, &CheckPlan::id), check, usual);

  CheckRun run{.program = build_checks(exercise, answer, {.jobs = grading.jobs}),
               .environment = machine.environment,
               .seed = options.seed,
               .only_case = check.is_fine() ? options.only_case : check.case_name};
  if (options.device_debug) {
    run.program = build_for_debugging(exercise, answer, architecture_run(run.program, *machine.gpu),
                                      grading.jobs);
  }

  const std::string subject = fmt::format("{}, check `{}`", exercise.heading(), check.id);
  return Subject{.process = check_process(exercise, run, check.id),
                 .description = check.is_fine()
                                    ? subject + ", which passes."
                                    : subject + ", which fails.\n" + result.explain(check),
                 .answer_folder = folder};
}

}  // namespace

void SubjectOptions::declare(Options& options) {
  options.add("files", files, "The files of one program, a lesson's number or a drill's name")
      .required = true;
  options.add("--device", device, "sim (the default), or sim:sm_90");
  options.add("--nvcc", nvcc_flags, "More flags for nvcc, in quotes").joins_repeats = true;
  options.add("--from", answer_folder, "For an exercise: take the answer from this folder");
  options.add("--solution", solution, "For an exercise: take the reference answer");
  options.add("--check", check, "For an exercise: this check, and not the first that fails");
  options.add("--case", only_case, "For an exercise: this case of that check");
  options.add("--seed", seed, "For an exercise: chooses the random data");
  options.after_dashes = &arguments;
}

void Subject::load_tool(const std::string& target) {
  process.environment[model::env::tool] = tool_library(target);
}

std::optional<Subject> build_subject(const SubjectOptions& options, const fs::path& scratch) {
  return names_exercise(options.files) ? exercise_subject(options)
                                       : program_subject(options, scratch);
}

}  // namespace course::cli
