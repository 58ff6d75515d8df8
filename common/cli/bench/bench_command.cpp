// `course bench`: the learner's answer, the solution and NVIDIA's library, side by side.
#include <fmt/format.h>

#include <algorithm>

#include "cli/bench/chart.hpp"
#include "cli/bench/program.hpp"
#include "cli/bench/pytorch.hpp"
#include "cli/command.hpp"
#include "cli/exercise/compile.hpp"
#include "cli/exercise/variants.hpp"
#include "cli/lesson/lesson.hpp"
#include "cli/terminal.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace course::cli::bench {
namespace {

std::vector<Lesson> lessons_to_measure(const std::vector<std::string>& ids) {
  const auto lacks_benchmark = [](const Lesson& lesson) {
    return !std::filesystem::exists(benchmark_source(lesson));
  };
  std::vector<Lesson> measurable = all_lessons();
  std::erase_if(measurable, lacks_benchmark);
  if (ids.empty()) return measurable;

  std::vector<Lesson> chosen;
  for (const std::string& id : ids) {
    chosen.push_back(find_lesson(id));
    if (!lacks_benchmark(chosen.back())) continue;
    std::vector<std::string> others;
    for (const Lesson& lesson : measurable) others.push_back(lesson.id);
    throw std::runtime_error(fmt::format("lesson {} has no benchmark. These have one: {}",
                                         chosen.back().id, support::listed(others)));
  }
  return chosen;
}

std::vector<Variant> usual_answers(const Lesson& lesson) {
  std::vector<Variant> answers{{"starter", read_answer(lesson, lesson.starter_folder)},
                               {"yours", read_answer(lesson, lesson.learner_folder)}};
  if (std::filesystem::is_directory(lesson.solution_folder)) {
    answers.push_back({"solution", read_answer(lesson, lesson.solution_folder)});
  }
  return answers;
}

/// A wrong answer that names checks which it passes is right but slow.
std::vector<Variant> answers_that_test_the_marks(const Lesson& lesson) {
  std::vector<Variant> answers = read_variants(lesson);
  std::erase_if(answers, [](const Variant& v) { return !v.right && v.passes.empty(); });
  return answers;
}

LessonBench measure_lesson(const Lesson& lesson, const std::vector<Variant>& answers,
                           Devices devices) {
  if (const std::string reason = devices.real ? lesson.why_not_on(*devices.real) : "";
      !reason.empty()) {
    fmt::print(stderr, "Timing is skipped, and the simulator counts instead. {}\n\n", reason);
    devices.real.reset();
  }
  show_status(fmt::format("Building the benchmark of lesson {}", lesson.id));
  const Harness harness(lesson, devices);
  LessonBench result{lesson.id, lesson.title, harness.device_name(), devices.real.has_value()};
  const auto untouched = read_answer(lesson, lesson.starter_folder).fingerprint();
  for (const Variant& answer : answers) {
    result.contestants.push_back({.name = answer.name,
                                  .misses = answer.check,
                                  .is_starter = answer.answer.fingerprint() == untouched});
  }

  std::vector<Harness::Programs> programs(answers.size());
  support::in_parallel(answers.size(), support::core_count(), [&](std::size_t index) {
    try {
      programs[index] = harness.link(answers[index].answer);
    } catch (const BuildError& error) {
      result.contestants[index].error = error.what();
    }
  });
  for (std::size_t index = 0; index < answers.size(); ++index) {
    show_status(fmt::format("Measuring {} of {}", index + 1, answers.size()));
    if (!programs[index].measuring.empty()) harness.run(programs[index], result.contestants[index]);
  }
  if (result.on_gpu) time_pytorch(result.contestants, "python3");
  show_status("");
  return result;
}

/// The starter is only there for comparison, and may be incomplete. So may an untouched copy.
ExitCode outcome_of(const std::vector<LessonBench>& lessons) {
  ExitCode code = ExitCode::pass;
  for (const LessonBench& lesson : lessons) {
    for (const Contestant& contestant : lesson.contestants) {
      if (contestant.is_starter) continue;
      const auto is_wrong = [](const Measurement& measured) { return !measured.wrong.empty(); };
      if (contestant.not_simulated) {
        code = ExitCode::not_simulated;
      } else if (!contestant.error.empty() || std::ranges::any_of(contestant.cases, is_wrong)) {
        return ExitCode::wrong;
      }
    }
  }
  return code;
}

class Bench : public Command {
  void declare(Options& options) override {
    options.add("lessons", ids_, "Their numbers; by default all that have a benchmark");
    options.add("--device", device_, device_help);
    options.add("--answers", test_marks_, "Measure the right and the slow answers of answers.toml");
    options.add("--json", json_, "Print the figures as JSON");
  }

  ExitCode run() override {
    const std::vector<Lesson> lessons = lessons_to_measure(ids_);
    const Devices devices = choose_devices(device_);
    if (!devices.real && !json_) {
      fmt::print(
          "No GPU is in use, so nothing is timed. First come the simulator's counts on a\n"
          "small input. Then come estimates for the input that a GPU would get, from a\n"
          "sample of its blocks. docs/estimate.md says how far to trust them.\n\n");
    }
    std::vector<LessonBench> results;
    for (const Lesson& lesson : lessons) {
      const auto answers =
          test_marks_ ? answers_that_test_the_marks(lesson) : usual_answers(lesson);
      results.push_back(measure_lesson(lesson, answers, devices));
      if (json_) continue;
      fmt::print("{}{}", results.size() > 1 ? "\n" : "", draw_chart(results.back()));
      std::fflush(stdout);
    }
    if (json_) fmt::print("{}", to_json(results));
    return outcome_of(results);
  }

  std::vector<std::string> ids_;
  std::string device_;
  bool test_marks_ = false;
  bool json_ = false;
};

const Registration<Bench> bench_command("bench", "Time your answer beside NVIDIA's library");

}  // namespace
}  // namespace course::cli::bench
