#include "sim/engine/engine.hpp"

#include <chrono>
#include <system_error>
#include <thread>
#include <vector>

namespace course::sim {
namespace {

/// Starting a host thread costs about as much as this many instructions. A shorter launch stays on
/// one core, so its findings also name the same threads in every run.
constexpr std::uint64_t worth_more_cores = 20'000;

}  // namespace

void Engine::run(std::span<Observer* const> observers, const SampleLimits* sample) {
  const Launch& launch = grid_.launch;
  const auto heed_stop = [&] {
    if (launch.stop != nullptr && launch.stop->load(std::memory_order_relaxed))
      grid_.fail(Fault::stopped, true);
  };
  std::vector<std::jthread> threads;
  const auto add_core = [&] {
    Scheduler& scheduler = schedulers_.emplace_back(grid_, progress_);
    for (Observer* observer : observers) scheduler.core.observers.add(observer->for_another_core());
    try {
      threads.emplace_back([&] { scheduler.run(sample, heed_stop); });
    } catch (const std::system_error&) {
      progress_.core_ended();  // The cores that did start do the work.
    }
  };

  Scheduler& first = schedulers_.emplace_back(grid_, progress_);
  for (Observer* observer : observers) first.core.observers.add(*observer);
  auto last_report = std::chrono::steady_clock::now();
  std::uint64_t next_look = worth_more_cores;
  first.run(sample, [&] {
    heed_stop();
    if (first.core.instructions < next_look) return;
    next_look = first.core.instructions + worth_more_cores;
    while (schedulers_.size() < grid_.cores) add_core();
    const auto now = std::chrono::steady_clock::now();
    if (!launch.on_progress || now - last_report < std::chrono::seconds(1)) return;
    last_report = now;
    launch.on_progress(grid_.finished_blocks);
  });
}

}  // namespace course::sim
