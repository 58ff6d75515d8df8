#include "cli/exercise/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "cli/device.hpp"
#include "cli/exercise/compile.hpp"
#include "cli/places.hpp"
#include "cudart/probe.hpp"
#include "grading/machine.hpp"
#include "grading/protocol.hpp"
#include "grading/wrong_output.hpp"
#include "support/cache.hpp"
#include "support/files.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"
#include "views/finding.hpp"
#include "views/progress.hpp"
#include "views/report.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace protocol = grading::protocol;
namespace {

using Records = std::vector<protocol::Record>;

constexpr std::string_view stored_token = "stored";

std::string new_token() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

CheckPlan parse_plan(const std::string& listed) {
  const auto lines = support::lines_of(listed);
  if (lines.size() < 2) throw std::runtime_error("the check `" + lines.at(0) + "` has no [id] tag");
  CheckPlan plan{.id = lines[1], .name = lines[0]};
  for (auto tag = lines.begin() + 2; tag != lines.end(); ++tag) {
    if (*tag == "gpu" || *tag == "gpu-only") {
      plan.on_gpu = true;
      plan.on_simulator = *tag == "gpu";
    } else if (*tag == "slow") {
      plan.slow = true;
    } else if (tag->starts_with("step:")) {
      plan.step = std::stoi(tag->substr(5));
    } else if (tag->starts_with("on:")) {
      plan.machines.push_back(tag->substr(3));
    } else {
      throw std::runtime_error(
          fmt::format("the check `{}` has an unknown tag [{}]", plan.id, *tag));
    }
  }
  return plan;
}

// Why a check stopped without a verdict.
protocol::Record explain_ending(const support::Process& process, const support::Outcome& outcome,
                                const views::Report& report) {
  using support::Ending;
  if (report.ending == model::Ending::unsupported)
    return {protocol::Kind::not_simulated, report.message};
  const bool was_stopped = report.ending == model::Ending::stopped;
  // Leaks are listed last, and any early exit leaves some.
  if (!report.findings.empty() && report.findings.front().kind != sim::FindingKind::leak) {
    return {protocol::Kind::failure, views::describe(report.findings.front())};
  }
  if (outcome.ending == Ending::exited && was_stopped) {
    return {protocol::Kind::failure, report.message};
  }
  std::string text = "Your code " + support::describe_ending(process, outcome);
  if (outcome.ending == Ending::exited) text += " before the check had finished";
  text += ".";
  if (outcome.ending == Ending::timed_out) text += " " + views::time_limit_advice(report.progress);
  if (was_stopped) text += "\n" + report.message;
  text += views::explaining_notes(report.notes);
  const std::string printed = support::last_lines(outcome.out, 5);
  if (!printed.empty()) text += "\nThe last that it printed:\n" + printed;
  return {protocol::Kind::failure, text};
}

bool has_record(const Records& records, protocol::Kind kind) {
  return std::ranges::count(records, kind, &protocol::Record::kind) > 0;
}

fs::path check_scratch() { return build_folder() / "scratch"; }

// One run of one check.
struct CheckTrial : support::Trial {
  Records records;
  bool timed_out = false;
};

CheckTrial judge_trial(Records records, const support::Outcome& outcome) {
  using protocol::Kind;
  using support::Suspicion;
  CheckTrial trial;
  trial.suspicion = support::suspicion_from_signal(outcome);
  trial.timed_out = outcome.ending == support::Ending::timed_out;
  const auto suspect = [&](Suspicion reason) {
    trial.suspicion = std::max(trial.suspicion, reason);
  };
  for (auto& record : records) {
    if (record.kind == Kind::tool_killed || record.kind == Kind::fault_hinted) {
      suspect(record.kind == Kind::tool_killed ? Suspicion::killed : Suspicion::hinted);
      continue;
    }
    if (record.kind == Kind::failure || record.kind == Kind::not_simulated) {
      trial.failed = true;
      if (support::hints_at_machine_fault(record.text)) suspect(Suspicion::hinted);
    }
    trial.records.push_back(std::move(record));
  }
  return trial;
}

CheckTrial start_check(support::Process process) {
  const support::ScratchFolder scratch(check_scratch());
  const std::string token = new_token();
  const fs::path report = scratch.path() / "report.json";
  process.folder = scratch.path();
  process.environment[protocol::token] = token;
  process.environment[cudart::env::report] = report;

  const auto outcome = support::run(process);
  Records records = protocol::decode(token, outcome.channel);
  if (outcome.ending == support::Ending::too_much_output) {
    std::erase_if(records, [](const auto& r) { return r.kind == protocol::Kind::finished; });
  }
  if (!has_record(records, protocol::Kind::finished)) {
    records.push_back(explain_ending(process, outcome, views::read_report(report)));
  }
  return judge_trial(std::move(records), outcome);
}

// Throws where the machine, and not the answer, decided how the check ended.
CheckTrial trusted_trial(const support::Process& process) {
  const std::string subject = "the check `" + *process.environment.at(protocol::check) + "`";
  CheckTrial trial;
  support::rule_out_machine_fault(subject, {check_scratch(), answer_cache().folder}, [&] {
    trial = start_check(process);
    return support::Trial{.failed = trial.failed, .suspicion = trial.suspicion};
  });
  return trial;
}

fs::path stored_records_path(const support::Process& process, const CheckRun& run) {
  std::string key = support::file_stamp(simulator_library());
  for (const auto& [name, value] : process.environment) key += name + value.value_or("") + '\n';
  return run.program.parent_path() / ".runs" / support::digest(key);
}

CheckTrial obtain_trial(const support::Process& process, const CheckRun& run) {
  if (!run.reuse) return trusted_trial(process);
  const fs::path path = stored_records_path(process, run);
  if (fs::exists(path)) {
    CheckTrial stored;
    stored.records = protocol::decode(stored_token, support::read_file(path));
    if (has_record(stored.records, protocol::Kind::finished)) return stored;
  }
  CheckTrial trial = trusted_trial(process);
  const Records& records = trial.records;
  // A skip, a time-out, a crash or a failure on the GPU can depend on the machine's state.
  const bool may_change =
      !has_record(records, protocol::Kind::finished) || has_record(records, protocol::Kind::skip) ||
      (run.environment.contains(protocol::on_gpu) && has_record(records, protocol::Kind::failure));
  if (!may_change && trial.suspicion == support::Suspicion::none) {
    std::string bytes;
    for (const auto& record : records) bytes += protocol::encode(stored_token, record);
    support::write_file(path, bytes, false);
  }
  return trial;
}

}  // namespace

void prepare_checks(const std::vector<Exercise>& exercises) {
  std::vector<std::string> targets{"cudart"};
  for (const auto& exercise : exercises) {
    const fs::directory_iterator files(exercise.checks_folder);
    const auto holds_checks = [](const fs::path& file) {
      return file.string().ends_with("checks.cpp");
    };
    if (std::none_of(begin(files), end(files), holds_checks)) {
      throw std::runtime_error(shown_path(exercise.checks_folder) + " has no checks.cpp");
    }
    targets.push_back(exercise.checks_target);
  }
  build_targets(targets);
}

std::vector<CheckPlan> list_checks(const Exercise& exercise) {
  prepare_checks({exercise});
  const std::string token = new_token();
  const support::Process lister{
      .argv = {build_folder() / "checks" / exercise.checks_target},
      .environment = {{protocol::token, token}, {protocol::check, std::nullopt}},
      .streams = support::Streams::merge,
      .with_channel = true};
  const auto outcome = support::run(lister);
  std::vector<CheckPlan> plans;
  for (const auto& record : protocol::decode(token, outcome.channel)) {
    CheckPlan plan = parse_plan(record.text);
    if (std::ranges::count(plans, plan.id, &CheckPlan::id) > 0) {
      throw std::runtime_error("two checks have the id `" + plan.id + "`");
    }
    if (plan.step > std::ssize(exercise.steps)) {
      throw std::runtime_error("the check `" + plan.id + "` is in a step that has no title");
    }
    plans.push_back(std::move(plan));
  }
  if (!outcome.ok() || plans.empty()) {
    throw std::runtime_error(
        fmt::format("cannot list the checks of {}:\n{}", exercise.label(), outcome.out));
  }
  return plans;
}

CheckMachine check_machine(const std::string& tag) {
  const auto settings = support::split(tag, ',');
  const auto* gpu = binary::find_gpu(settings[0]);
  if (gpu == nullptr) throw std::runtime_error("[on:" + tag + "] names no GPU");
  CheckMachine machine{gpu, simulated_on(*gpu),
                       "simulated " + gpu_label(gpu->name, gpu->architecture)};
  for (auto setting = settings.begin() + 1; setting != settings.end(); ++setting) {
    const auto equals = setting->find('=');
    machine.environment[setting->substr(0, equals)] = setting->substr(equals + 1);
    machine.label += " with " + *setting;
  }
  return machine;
}

support::Process check_process(const Exercise& exercise, const CheckRun& run,
                               const std::string& id) {
  const toolchain::Cache cache = answer_cache();
  support::Process process{.argv = {run.program},
                           .environment = run.environment,
                           .streams = support::Streams::merge,
                           .time_limit = run.time_limit,
                           .output_limit = 16U << 20,
                           .memory_limit = std::size_t{2} << 30,
                           .file_size_limit = 256U << 20,
                           .patient = true,
                           .with_channel = true,
                           .cancel = run.cancel};
  process.environment.insert({{protocol::check, id},
                              {protocol::only_case, run.only_case},
                              {protocol::seed, std::to_string(run.seed)},
                              {protocol::answer_folder, run.program.parent_path()},
                              {protocol::checks_folder, exercise.checks_folder},
                              {protocol::cache_folder, cache.folder},
                              {protocol::toolchain, cache.versions},
                              {protocol::simulator, simulator_library()},
                              {cudart::env::seed, std::to_string(run.seed)},
                              {cudart::env::quiet, "1"}});
  process.environment.merge(provide(exercise.needs).environment);
  // What the learner has exported, or `make shell` has, must not change a verdict.
  grading::drop_inherited_simulator(process.environment);
  for (const char* name :
       {protocol::on_gpu, "CUDA_FORCE_PTX_JIT", "CUDA_DISABLE_PTX_JIT", "CUDA_LAUNCH_BLOCKING"}) {
    process.environment.try_emplace(name, std::nullopt);
  }
  return process;
}

void run_check(const Exercise& exercise, const CheckRun& run, CheckResult& result) {
  std::string case_name;
  std::vector<std::string> notes;
  const CheckTrial trial = obtain_trial(check_process(exercise, run, result.id), run);
  result.timed_out = trial.timed_out;
  for (const auto& [kind, text] : trial.records) {
    if (kind == protocol::Kind::entered_case) {
      case_name = text;
    } else if (kind == protocol::Kind::note) {
      if (std::ranges::count(notes, text) == 0) notes.push_back(text);
    } else if (kind == protocol::Kind::wrong_output) {
      result.wrong_element = grading::WrongOutput::decode(text).element();
    } else if (kind == protocol::Kind::unknown_case) {
      throw std::runtime_error(fmt::format("the check `{}` has no case `{}`. Its cases are:\n{}",
                                           result.id, run.only_case, support::wrap(text, 2)));
    } else if (kind == protocol::Kind::finished) {
      result.status = Status::passed;
      result.message = support::join(notes, "\n");
    } else {
      result.status = kind == protocol::Kind::skip            ? Status::skipped
                      : kind == protocol::Kind::not_simulated ? Status::not_simulated
                                                              : Status::failed;
      result.message = text;
      result.case_name = case_name;
      return;
    }
  }
}

}  // namespace course::cli
