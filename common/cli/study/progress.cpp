#include "cli/study/progress.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>
#include <system_error>

#include "cli/exercise/answer.hpp"
#include "cli/places.hpp"
#include "support/cache.hpp"
#include "support/files.hpp"

namespace course::cli {
namespace fs = std::filesystem;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ExerciseRecord, fingerprint, passed, score,
                                                max_score, failing_check, hints_shown)

namespace {

constexpr int progress_format = 1;

fs::path progress_file() { return state_folder() / "progress.json"; }

support::FileLock lock_progress() { return support::FileLock(state_folder() / "progress.lock"); }

void set_aside(const fs::path& file) {
  fs::path aside;
  for (int number = 1; aside.empty() || fs::exists(aside); ++number) {
    aside = fmt::format("{}.damaged-{}", file.string(), number);
  }
  std::error_code error;
  fs::rename(file, aside, error);
  if (error) throw std::system_error(error, "cannot move " + shown_path(file));
  fmt::print(stderr,
             "Your record of progress was damaged, and is set aside as\n  {}\n"
             "Your answers are safe. `make grade` records their verdicts again.\n\n",
             shown_path(aside));
}

// Nothing if the file is damaged.
std::optional<Progress> parse_progress() {
  const fs::path file = progress_file();
  if (!fs::exists(file)) return Progress{};
  try {
    const auto stored =
        nlohmann::json::parse(fs::is_regular_file(file) ? support::read_file(file) : "");
    const int format = stored.at("format").get<int>();
    if (format > progress_format) {
      throw std::runtime_error(
          fmt::format("{} was written by a newer course. Run `make update`", shown_path(file)));
    }
    if (format == progress_format) return stored.at("lessons").get<Progress>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
  return std::nullopt;
}

// Call it with the lock held.
Progress load_progress() {
  if (auto progress = parse_progress()) return *progress;
  set_aside(progress_file());
  return {};
}

// A pass says nothing about checks that `make update` has brought since.
std::string with_checks(const Exercise& exercise, const std::string& answer_fingerprint) {
  Answer checks{.files = read_exercise_files(exercise.checks_folder)};
  std::erase_if(checks.files, [&](const auto& file) {
    return file.first != exercise.kind + ".toml" && !file.first.ends_with("checks.cpp");
  });
  return support::digest(answer_fingerprint + checks.fingerprint());
}

void remember_verdict(const Exercise& exercise, const ExerciseResult& result) {
  try_to_record("This verdict", [&](Progress& progress) {
    progress[exercise.id] = {.fingerprint = with_checks(exercise, result.fingerprint),
                             .passed = result.passed(),
                             .score = result.score(),
                             .max_score = result.max_score(),
                             .failing_check = first_failing_check(result),
                             .hints_shown = progress[exercise.id].hints_shown};
  });
}

}  // namespace

fs::path state_folder() { return course_root() / ".course"; }

// The file is replaced in one step, so a reader needs no lock.
Progress read_progress() {
  if (auto progress = parse_progress()) return *progress;
  try {
    const auto lock = lock_progress();
    return load_progress();
  } catch (const std::system_error& error) {
    fmt::print(stderr, "Your record of progress is damaged, and is ignored: {}\n\n", error.what());
    return {};
  }
}

bool try_to_record(std::string_view what, const std::function<void(Progress&)>& change) {
  try {
    const auto lock = lock_progress();
    Progress progress = load_progress();
    change(progress);
    const nlohmann::json stored{{"format", progress_format}, {"lessons", progress}};
    support::write_file(progress_file(), stored.dump(2) + '\n');
    return true;
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "{} is not recorded: {}\n", what, error.what());
    return false;
  }
}

ExerciseResult grade_own_answer(const Exercise& exercise, const GradeOptions& options) {
  ExerciseResult result = grade(exercise, exercise.learner_folder, options);
  const bool cancelled = options.cancel != nullptr && *options.cancel;
  if (!result.partial && !cancelled) remember_verdict(exercise, result);
  return result;
}

std::string first_failing_check(const ExerciseResult& result) {
  if (!result.build_error.empty()) return std::string(build_check);
  const CheckResult* failure = result.first_failure();
  return failure != nullptr ? failure->id : "";
}

Standing standing_of(const Exercise& exercise, const ExerciseRecord& record) {
  const std::string answer = read_answer(exercise, exercise.learner_folder).fingerprint();
  if (record.fingerprint == with_checks(exercise, answer)) {
    return record.passed ? Standing::passed : Standing::failing;
  }
  if (record.passed) return Standing::stale;
  const bool is_starter = answer == read_answer(exercise, exercise.starter_folder).fingerprint();
  return is_starter ? Standing::untouched : Standing::edited;
}

}  // namespace course::cli
