#include "sim/launch.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <system_error>
#include <thread>

#include "sim/engine/block.hpp"
#include "sim/report/endings.hpp"
#include "sim/report/findings.hpp"

namespace course::sim {
namespace {

/// Starting a thread costs about as much as this many instructions. Below it, a launch stays on
/// one core, so that the threads that its findings name are the same in every run.
constexpr std::uint64_t worth_more_cores = 20'000;

void run_workers(Grid& grid, std::deque<Worker>& workers) {
  const Launch& launch = grid.launch;
  const auto heed_stop = [&] {
    if (launch.stop != nullptr && launch.stop->load(std::memory_order_relaxed))
      grid.fail(Fault::stopped, true);
  };
  std::vector<std::jthread> threads;
  Worker& first = workers.emplace_back(grid);
  auto last_report = std::chrono::steady_clock::now();
  std::uint64_t next_look = worth_more_cores;
  first.run([&] {
    heed_stop();
    if (first.instructions < next_look) return;
    next_look = first.instructions + worth_more_cores;
    while (workers.size() < grid.cores) {
      Worker& worker = workers.emplace_back(grid);
      try {
        threads.emplace_back([&] { worker.run(heed_stop); });
      } catch (const std::system_error&) {
        grid.core_ended();  // The cores that did start do the work.
      }
    }
    const auto now = std::chrono::steady_clock::now();
    if (!launch.on_progress || now - last_report < std::chrono::seconds(1)) return;
    last_report = now;
    launch.on_progress(grid.finished_blocks);
  });
}

ThreadsBySite unfinished_threads(const std::deque<Worker>& workers) {
  ThreadsBySite threads;
  for (const Worker& worker : workers) {
    for (const auto& block : worker.resident()) {
      for (const auto& warp : block->warps()) {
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

/// Moves the sample into the result, and takes back what the missing blocks may have caused.
void finish_sample(Worker& worker, const Sampling& sampling, LaunchResult& result) {
  Sample& sample = result.profile->sample = std::move(worker.sampler->sample);
  sample.used_missing_data = sampling.follows_missing_data ||
                             std::ranges::any_of(worker.mistakes.entries(), [](const auto& entry) {
                               return std::holds_alternative<Unwritten>(entry.second.example.facts);
                             });
  if (!sample.used_missing_data || result.fault == Fault::stopped) return;
  result.findings.clear();
  result.error_output.clear();
  result.fault = Fault::none;
}

}  // namespace

LaunchResult run(const Launch& launch, Memory& memory) {
  Grid grid(launch, memory);
  std::deque<Worker> workers;
  run_workers(grid, workers);

  LaunchResult result{.fault = grid.fault()};
  MistakeLog mistakes;
  std::map<std::uint64_t, std::string> output;
  if (launch.want_profile) result.profile.emplace();
  for (Worker& worker : workers) {
    if (worker.exception) std::rethrow_exception(worker.exception);
    mistakes.merge(worker.mistakes);
    output.merge(worker.output);
    result.error_output += worker.error_output;
    result.warp_instructions += worker.instructions;
    result.global_bytes += worker.global_bytes;
    result.longest_block_cycles =
        std::max(result.longest_block_cycles, worker.longest_block_cycles);
    if (worker.profiler) worker.profiler->add_to(*result.profile);
  }
  for (const auto& [block, text] : output) result.output += text;
  if (grid.footprint) grid.footprint->describe(grid.program, result);
  result.findings = findings_of(mistakes, launch, result.fault);
  if (launch.sampling) finish_sample(workers.front(), *launch.sampling, result);
  if (grid.printed_bytes > max_printed_bytes) result.error_output += describe_flood(launch);
  if (result.fault == Fault::stopped)
    result.error_output += describe_unfinished(launch, unfinished_threads(workers));
  if (result.fault == Fault::none && grid.is_enormous()) {
    result.fault = Fault::stopped;
    result.error_output += describe_enormous(launch);
  }
  return result;
}

}  // namespace course::sim
