#include "sim/launch.hpp"

#include <algorithm>
#include <deque>

#include "sim/engine/engine.hpp"
#include "sim/observers/built_in.hpp"
#include "sim/report/broken_rule.hpp"
#include "sim/report/endings.hpp"
#include "sim/report/findings.hpp"
#include "sim/report/race_limits.hpp"

namespace course::sim {
namespace {

ThreadsBySite unfinished_threads(const std::deque<Scheduler>& schedulers) {
  ThreadsBySite threads;
  for (const Scheduler& scheduler : schedulers) {
    for (const auto& block : scheduler.resident()) {
      for (const Warp* warp : block->warps()) {
        for (const Path& path : warp->paths()) {
          const Actor actor = warp->actor(path);
          threads.try_emplace(actor.site, actor, 0).first->second.second +=
              std::popcount(path.lanes);
        }
      }
    }
  }
  return threads;
}

/// Withdraws the mistakes of a sampled launch if the blocks that did not run may have caused them.
void excuse_missing_data(const MistakeLog& mistakes, const Sampling& sampling,
                         LaunchResult& result) {
  Sample& sample = result.profile->sample;
  sample.used_missing_data = sampling.follows_missing_data ||
                             std::ranges::any_of(mistakes.entries(), [](const auto& entry) {
                               return std::holds_alternative<Unwritten>(entry.second.example.facts);
                             });
  if (!sample.used_missing_data || result.fault == Fault::stopped) return;
  result.findings.clear();
  result.error_output.clear();
  result.fault = Fault::none;
}

/// Adds what the cores did to the result, and returns the mistakes that they found.
MistakeLog merge_cores(std::deque<Scheduler>& schedulers, LaunchResult& result) {
  MistakeLog mistakes;
  std::map<std::uint64_t, std::string> output;
  for (Scheduler& scheduler : schedulers) {
    if (scheduler.exception) std::rethrow_exception(scheduler.exception);
    const Core& core = scheduler.core;
    mistakes.merge(core.checks.mistakes);
    output.merge(scheduler.output);
    result.error_output += core.error_output;
    result.warp_instructions += core.instructions;
    result.global_bytes += core.global_bytes;
    result.longest_block_cycles =
        std::max(result.longest_block_cycles, scheduler.longest_block_cycles);
  }
  for (const auto& [block, text] : output) result.output += text;
  return mistakes;
}

}  // namespace

LaunchResult run(const Launch& launch, Memory& memory) {
  BuiltInObservers built_in(launch, memory);
  std::vector<Observer*> observers = built_in.list();
  observers.insert(observers.end(), launch.observers.begin(), launch.observers.end());
  const bool one_core = std::ranges::any_of(
      observers, [](const Observer* observer) { return observer->needs().one_core; });
  const SampleLimits limits{
      .block_is_spent = [&](const Core& core) { return built_in.sampler->block_is_spent(core); },
      .launch_is_spent = [&](const Core& core) { return built_in.sampler->launch_is_spent(core); }};

  Grid grid(launch, memory, one_core);
  Engine engine(grid);
  engine.run(observers, launch.sampling ? &limits : nullptr);

  LaunchResult result{.fault = grid.fault(), .buffers = grid.accessed_buffers()};
  MistakeLog mistakes = merge_cores(engine.schedulers(), result);
  built_in.finish(result, mistakes);
  if (built_in.activity)
    result.activity = std::make_shared<const Activity>(built_in.activity->finish(memory));
  result.findings = findings_of(mistakes, launch, result.fault);
  if (launch.sampling) {
    excuse_missing_data(mistakes, *launch.sampling, result);
  } else {
    result.notes = notes_of(mistakes, launch, !result.findings.empty());
  }
  remark_on_race_check(mistakes, launch, result.notes);
  if (grid.printed_bytes > max_printed_bytes) result.error_output += describe_flood(launch);
  if (!launch.sampling || !result.profile->sample.used_missing_data)
    report_broken_rules(grid.broken_rules, launch, result);
  if (result.fault == Fault::stopped)
    result.error_output += describe_unfinished(launch, unfinished_threads(engine.schedulers()));
  if (result.fault == Fault::none && grid.is_enormous()) {
    result.fault = Fault::stopped;
    result.error_output += describe_enormous(launch);
  }
  return result;
}

}  // namespace course::sim
