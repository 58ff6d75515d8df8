// `course mutate`: grades small changes of a solution, and lists those that its checks let pass.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "cli/exercise/checks.hpp"
#include "cli/exercise/variants.hpp"
#include "cli/lesson/catalog.hpp"
#include "cli/mutate/trial.hpp"
#include "cli/places.hpp"
#include "cli/terminal.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

struct Survivor {
  Mutant mutant;
  std::string reason;  ///< Why it is equivalent. Empty if that is not known.
};

struct MutationReport {
  std::size_t mutants = 0;  ///< That build
  std::size_t not_built = 0;
  std::vector<Survivor> survivors;
  std::vector<std::string> stale;  ///< Listed as equivalent, but no survivor has that name

  [[nodiscard]] std::size_t unexplained() const {
    return std::ranges::count(survivors, "", &Survivor::reason);
  }
};

nlohmann::ordered_json mutation_json(const Exercise& exercise, const MutationReport& report) {
  auto survivors = nlohmann::ordered_json::array();
  for (const auto& [mutant, reason] : report.survivors) {
    survivors.push_back({{"file", mutant.file},
                         {"line", mutant.line},
                         {"name", mutant.name},
                         {"equivalent", !reason.empty()},
                         {"reason", reason}});
  }
  return {{"id", exercise.id},
          {"mutants", report.mutants},
          {"killed", report.mutants - report.survivors.size()},
          {"not_built", report.not_built},
          {"survivors", survivors},
          {"stale", report.stale}};
}

class Mutate : public Command {
  void declare(Options& options) override {
    options.add("lessons", ids_, "Numbers, names of drills, or `drills`; every lesson by default");
    options.add("--json", json_, "Print JSON");
    options.add("--only", only_, "Try only the mutants with this text in their names");
    options.add("--list", list_, "Print the mutants' names, and grade none");
    options.add("-j,--jobs", jobs_, "How many mutants to try at once");
  }

  ExitCode run() override {
    auto lessons_json = nlohmann::ordered_json::array();
    std::size_t unexplained = 0;
    for (const Exercise& exercise : find_exercises(ids_)) {
      const Answer solution = read_answer(exercise, exercise.solution_folder);
      if (!solution.problem.empty()) throw std::runtime_error(solution.problem);
      const std::vector<Mutant> mutants = chosen_mutants(exercise, solution);
      if (list_) {
        for (const Mutant& mutant : mutants) fmt::print("{}\n", mutant.name);
        continue;
      }
      const MutationReport report = try_mutants(exercise, solution, mutants);
      unexplained += report.unexplained();
      lessons_json.push_back(mutation_json(exercise, report));
      if (!json_) print(exercise, report);
    }
    if (json_ && !list_)
      fmt::print("{}\n", nlohmann::ordered_json{{"lessons", lessons_json}}.dump(2));
    return unexplained == 0 ? ExitCode::pass : ExitCode::wrong;
  }

  [[nodiscard]] std::vector<Mutant> chosen_mutants(const Exercise& exercise,
                                                   const Answer& solution) const {
    const Answer starter = read_answer(exercise, exercise.starter_folder);
    if (!starter.problem.empty()) throw std::runtime_error(starter.problem);
    std::vector<Mutant> chosen;
    for (const std::string& file : exercise.editable) {
      for (Mutant& mutant : mutants_of(file, solution.files.at(file), starter.files.at(file))) {
        if (support::contains(mutant.name, only_)) chosen.push_back(std::move(mutant));
      }
    }
    if (chosen.empty() && !only_.empty()) {
      throw std::runtime_error(
          fmt::format("no mutant of {} has `{}` in its name", exercise.label(), only_));
    }
    return chosen;
  }

  [[nodiscard]] MutationReport try_mutants(const Exercise& exercise, const Answer& solution,
                                           const std::vector<Mutant>& mutants) const {
    std::map<std::string, std::string> equivalents = read_equivalent_mutants(exercise);
    MutantTrial trial(exercise, solution, {.devices = choose_devices("sim")});
    std::vector<Fate> fates(mutants.size());
    std::mutex status_mutex;
    support::in_parallel(mutants.size(), jobs_, [&](std::size_t index) {
      fates[index] = trial.fate_of(mutants[index]);
      const std::scoped_lock lock(status_mutex);
      show_status(fmt::format("{}: mutant {} of {}", support::capitalized(exercise.label()),
                              index + 1, mutants.size()));
    });
    show_status("");

    MutationReport report;
    for (std::size_t index = 0; index < mutants.size(); ++index) {
      ++(fates[index] == Fate::does_not_build ? report.not_built : report.mutants);
      if (fates[index] != Fate::survived) continue;
      const auto listed = equivalents.extract(mutants[index].name);
      report.survivors.push_back({mutants[index], listed ? listed.mapped() : ""});
    }
    for (const auto& [name, reason] : equivalents) {
      if (support::contains(name, only_)) report.stale.push_back(name);
    }
    return report;
  }

  void print(const Exercise& exercise, const MutationReport& report) const {
    fmt::print("{}\n", exercise.heading());
    for (const auto& [mutant, reason] : report.survivors) {
      fmt::print("  {}  line {} of {}\n",
                 reason.empty() ? style_.red("SURVIVES  ") : style_.green("equivalent"),
                 mutant.line, mutant.name);
    }
    for (const std::string& name : report.stale) {
      fmt::print("  {}  {}\n", style_.yellow("stale     "), name);
    }
    fmt::print("  {}: {} fail a check, {} are equivalent, and {} survive with no reason given.\n",
               support::counted(report.mutants, "mutant"), report.mutants - report.survivors.size(),
               report.survivors.size() - report.unexplained(), report.unexplained());
    if (report.not_built > 0) fmt::print("  {} more do not build.\n", report.not_built);
    const std::string list = shown_path(exercise.checks_folder / "mutants.toml");
    if (report.unexplained() > 0) {
      fmt::print(
          "  Add a case that fails each survivor, or say in {} why it is as good as the "
          "solution.\n",
          list);
    }
    if (!report.stale.empty())
      fmt::print("  Take the stale names out of {}: no survivor has them.\n", list);
    std::fflush(stdout);
  }

  std::vector<std::string> ids_;
  std::string only_;
  bool json_ = false;
  bool list_ = false;
  int jobs_ = support::core_count();
  Style style_;
};

const Registration<Mutate> mutate_command(
    "mutate", "Test an exercise's checks on small changes of its solution");

}  // namespace
}  // namespace course::cli
