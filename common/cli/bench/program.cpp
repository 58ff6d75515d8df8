#include "cli/bench/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "cli/command.hpp"
#include "cli/exercise/compile.hpp"
#include "cli/exercise/diagnostics.hpp"
#include "cli/places.hpp"
#include "cudart/probe.hpp"
#include "support/cache.hpp"
#include "support/files.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "toolchain/locate.hpp"
#include "toolchain/tools.hpp"

namespace course::cli::bench {
namespace fs = std::filesystem;
namespace {

constexpr double seconds_per_answer = 120;

struct Cublas {
  fs::path include_folder, library_folder;
};

/// In the toolkit, or where `scripts/course cublas` linked it.
std::optional<Cublas> find_cublas() {
  for (const fs::path& root :
       {toolchain::toolkit_include_folder().parent_path(), build_folder() / "cublas"}) {
    for (const char* libraries : {"lib", "lib64"}) {
      if (fs::exists(root / "include/cublas_v2.h") &&
          fs::exists(root / libraries / "libcublas.so")) {
        return Cublas{root / "include", root / libraries};
      }
    }
  }
  return std::nullopt;
}

/// Changes with any file that a benchmark may include.
std::string benchmark_stamp(const Exercise& exercise) {
  std::string stamp;
  const fs::path common = course_root() / "common";
  for (const auto& folder : {common / "bench", common / "course", exercise.starter_folder}) {
    for (const auto& [name, text] : read_exercise_files(folder)) stamp += support::digest(text);
  }
  // The benchmark includes the simulator's probe.hpp, and all that it includes in turn.
  return stamp + support::file_stamp(simulator_library());
}

/// Runs nvcc to make `product`, unless the cache has it. Throws `error(what nvcc printed)`.
template <typename MakeError>
fs::path make_with_nvcc(const std::string& product, std::vector<std::string> arguments,
                        const std::string& stamp, const MakeError& error) {
  arguments.insert(arguments.begin(), {"-Wno-deprecated-gpu-targets", "-o", product});
  const auto build = [&](const fs::path& folder) {
    support::Process nvcc = toolchain::nvcc(arguments, folder);
    nvcc.time_limit = 600;
    const auto outcome = toolchain::run_compiler(nvcc);
    if (!outcome.ok()) throw error(outcome.out);
    return true;
  };
  return answer_cache().entry({.argv = arguments, .other_inputs = stamp}, build) / product;
}

}  // namespace

fs::path benchmark_source(const Exercise& exercise) { return exercise.checks_folder / "bench.cu"; }

Harness::Harness(const Exercise& exercise, const Devices& devices)
    : exercise_(exercise), devices_(devices) {
  const fs::path source = benchmark_source(exercise_);
  std::vector<std::string> flags{"-I", exercise_.starter_folder};
  if (devices_.real) {
    const std::string for_this_gpu = gencode_flag(devices_.real->architecture.sm_name());
    // Such an answer has a cubin for this GPU already, and may need the instructions of sm_90a.
    if (!exercise_.only_on_device) architecture_flags_ = {for_this_gpu};
    flags.insert(flags.end(), {for_this_gpu, "-DCOURSE_BENCH_GPU"});
    const auto cublas = find_cublas();
    if (cublas && support::contains(support::lowercase(support::read_file(source)), "cublas")) {
      flags.insert(flags.end(), {"-DCOURSE_BENCH_CUBLAS", "-isystem", cublas->include_folder});
      link_arguments_ = {"-L", cublas->library_folder, "-lcublas", "-Xlinker",
                         "-rpath=" + cublas->library_folder.string()};
    }
  } else {
    const binary::Gpu* usual = binary::find_gpu(exercise_.device);
    if (devices_.simulated == nullptr) devices_.simulated = usual;
    // Another GPU gets a cubin of its own, as a real one does. The lesson's may not run there.
    if (devices_.simulated != usual) {
      architecture_flags_ = {gencode_flag(target_for(*devices_.simulated))};
    }
    flags.emplace_back("-lineinfo");
    link_arguments_ = {"-cudart", "shared"};
  }
  const Provisions provisions = provide(exercise_.needs);
  std::ranges::copy(provisions.compile_flags, std::back_inserter(flags));
  std::ranges::copy(provisions.link_flags, std::back_inserter(link_arguments_));
  fs::path runner;
  std::vector<std::function<void()>> jobs{
      [&] { measuring_object_ = compile(source, flags); },
      [&] { runner = compile(course_root() / "common/bench/runner.cpp", {}); }};
  if (!devices_.real) {
    jobs.emplace_back([&, estimating = flags]() mutable {
      estimating.emplace_back("-DCOURSE_BENCH_ESTIMATE");
      estimating_object_ = compile(source, estimating);
    });
  }
  support::in_parallel(jobs.size(), support::core_count(), [&](std::size_t job) { jobs[job](); });
  link_arguments_.insert(link_arguments_.begin(), runner);
}

fs::path Harness::compile(const fs::path& source, std::vector<std::string> flags) const {
  flags.insert(flags.end(), {"-std=c++20", "-I", course_root() / "common", "-c", source});
  const std::string stamp = benchmark_stamp(exercise_) + support::read_file(source);
  return make_with_nvcc("bench.o", flags, stamp, [&](const std::string& output) {
    return std::runtime_error(fmt::format("{} does not compile:\n{}", shown_path(source), output));
  });
}

std::string Harness::device_name() const {
  return devices_.real ? gpu_label(devices_.real->name, devices_.real->architecture)
                       : gpu_label(devices_.simulated->name, devices_.simulated->architecture);
}

Harness::Programs Harness::link(const Answer& answer) const {
  const auto objects = compile_objects(exercise_, answer, {architecture_flags_});
  const auto link_with = [&](const fs::path& benchmark) {
    std::vector<std::string> arguments{"--no-device-link"};
    arguments.insert(arguments.end(), objects.begin(), objects.end());
    arguments.push_back(benchmark);
    arguments.insert(arguments.end(), link_arguments_.begin(), link_arguments_.end());
    return make_with_nvcc("bench", arguments, "", [](const std::string& output) {
      return BuildError(explain_link_error(output));
    });
  };
  return {link_with(measuring_object_), devices_.real ? "" : link_with(estimating_object_)};
}

void Harness::run(const Programs& programs, Contestant& contestant) const {
  contestant.cases = results_of(programs.measuring, "measure", contestant);
  if (programs.estimating.empty() || !contestant.error.empty()) return;
  contestant.estimates = results_of(programs.estimating, "estimate", contestant);
  // A sample of blocks has no output to check, so the small workload speaks for the large one.
  const std::size_t count = std::min(contestant.cases.size(), contestant.estimates.size());
  for (std::size_t index = 0; index < count; ++index) {
    const std::string& wrong = contestant.cases[index].wrong;
    if (!wrong.empty())
      contestant.estimates[index] = {.title = contestant.estimates[index].title, .wrong = wrong};
  }
}

std::vector<Measurement> Harness::results_of(const fs::path& program, const std::string& mode,
                                             Contestant& contestant) const {
  const support::ScratchFolder scratch;
  const fs::path results = scratch.path() / "results";
  support::Process process{.argv = {program, results, mode},
                           .folder = scratch.path(),
                           .time_limit = seconds_per_answer,
                           .output_limit = 1U << 20};
  if (!devices_.real) {
    process.environment = simulated_on(*devices_.simulated);
    process.environment[cudart::env::quiet] = "1";
  }
  const support::Outcome outcome = support::run(process);
  if (outcome.ok() && fs::exists(results)) {
    if (auto cases = parse_measurements(support::read_file(results))) return std::move(*cases);
  }
  contestant.not_simulated = !devices_.real && outcome.ending == support::Ending::exited &&
                             outcome.code == static_cast<int>(ExitCode::not_simulated);
  contestant.error = support::trim(fmt::format("The benchmark {} before its end.\n{}",
                                               support::describe_ending(process, outcome),
                                               outcome.err.substr(0, 800)));
  return {};
}

}  // namespace course::cli::bench
