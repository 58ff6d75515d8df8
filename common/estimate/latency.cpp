#include "estimate/latency.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <utility>

namespace course::estimate {
namespace {

/// A loop is walked twice, so the time of a walk doubles with each level of loops up to this.
constexpr unsigned deepest_loop = 5;
constexpr double most_lines_in_flight = 32;

/// A result that is on its way.
struct Pending {
  double ready = 0;  ///< The cycle at which it arrives.
  double count = 0;  ///< In how many executions it is there to be waited for.
  std::size_t source = 0;
  bool is_from_memory = false;
};

class Walk {
 public:
  Walk(const std::vector<Step>& steps, const std::vector<Service>& services, double warps_in_block,
       const Rates& rates)
      : steps_(steps), services_(services), warps_in_block_(warps_in_block), rates_(rates) {}

  /// The steps from `begin` to `end` are reached `passes` times, and this walk stands for a `share`
  /// of those.
  struct Pass {
    std::size_t begin = 0, end = 0;
    double passes = 0, share = 1;
    unsigned depth = 0;
  };
  void walk(const Pass& pass);

  std::map<std::size_t, double> cycles;  ///< By PTX instruction.

 private:
  void walk_loop(std::size_t header, const Pass& outer);
  void execute(std::size_t index, const Pass& pass);
  void wait_for(Pending& pending, const Step& step, const Pass& pass);
  void wait_for_bulk_loads(const Step& step, const Pass& pass);
  Pending start(const Step& step, const Service& service);

  /// Time goes on only in the passes that execute the step.
  void spend(double duration, double count, std::size_t source, const Pass& pass) {
    cycles[source] += duration * count;
    now_ += duration * std::min(1.0, count / (pass.passes * pass.share));
  }

  const std::vector<Step>& steps_;
  const std::vector<Service>& services_;
  double warps_in_block_;
  const Rates& rates_;

  double now_ = 0;
  std::array<std::vector<Pending>, scoreboard_count> scoreboards_;
  std::map<Kind, double> pipes_free_at_;
  /// Loads return in order, so one is late if any of those that are under way has missed.
  double misses_l1_ = 0, misses_l2_ = 0, lines_ = 0;
  Pending copies_;
  std::deque<Pending> committed_copies_;
  std::vector<Pending> bulk_loads_;
  Pending products_;
};

void Walk::walk(const Pass& pass) {
  for (std::size_t index = pass.begin; index < pass.end;) {
    const Step& step = steps_[index];
    const bool is_inner_loop = step.loop_end != 0 && (index != pass.begin || pass.depth == 0);
    if (is_inner_loop && step.longest_warps > 0 && pass.depth < deepest_loop) {
      walk_loop(index, pass);
      index = step.loop_end;
    } else {
      if (step.longest_warps > 0) execute(index, pass);
      ++index;
    }
  }
}

// The first iteration waits for what came before the loop. The second stands for all the others.
void Walk::walk_loop(std::size_t header, const Pass& outer) {
  const Step& step = steps_[header];
  const double entries = step.loop_entries > 0 ? step.loop_entries : outer.passes;
  const double trips = std::max(step.longest_warps / entries, 1.0), began = now_;
  Pass pass{header, step.loop_end, step.longest_warps, outer.share / trips, outer.depth + 1};
  const auto from_before = scoreboards_;
  walk(pass);
  if (trips == 1) return;
  const double skipped = std::max(trips - 2, 0.0) * (now_ - began);
  for (unsigned number = 0; number < scoreboard_count; ++number) {
    for (Pending& pending : scoreboards_[number]) {
      if (std::ranges::count(from_before[number], pending.ready, &Pending::ready) != 0)
        pending.ready -= skipped;
    }
  }
  pass.share = outer.share - pass.share;
  walk(pass);
}

void Walk::wait_for(Pending& pending, const Step& step, const Pass& pass) {
  if (pending.ready > now_ && pending.count > 0) {
    spend(pending.ready - now_, std::min(step.longest_warps * pass.share, pending.count),
          pending.source, pass);
  }
  if (pending.is_from_memory) misses_l1_ = misses_l2_ = lines_ = 0;
  pending.count -= step.longest_warps;
}

// Which mbarrier a copy signals is not known here. If loads began before the loop, they stay ahead
// of its waits, and only the first is waited for.
void Walk::wait_for_bulk_loads(const Step& step, const Pass& pass) {
  if (bulk_loads_.empty()) return;
  if (bulk_loads_.front().count < step.longest_warps / 2)
    return wait_for(bulk_loads_.front(), step, pass);
  wait_for(bulk_loads_.back(), step, pass);
  bulk_loads_.clear();
}

Pending Walk::start(const Step& step, const Service& service) {
  const Kind kind = step.instruction->kind;
  const bool shares_l1 = accesses_memory(kind) || kind == Kind::shuffle;
  double& free_at = pipes_free_at_[shares_l1 ? Kind::load : kind];
  free_at = std::max(free_at, now_) + service.cycles;
  Pending result{free_at + service.latency, step.longest_warps * service.executed, step.source};
  if (service.misses_l1 > 0 &&
      (step.instruction->scoreboard || kind == Kind::async_copy || kind == Kind::bulk_copy)) {
    misses_l1_ = std::min(1.0, misses_l1_ + service.misses_l1);
    misses_l2_ = std::min(1.0, misses_l2_ + service.misses_l2);
    lines_ += service.lines;
    const double slowest =
        1 + rates_.latency_spread * std::log2(std::clamp(lines_, 1.0, most_lines_in_flight));
    result.ready += slowest * (misses_l1_ * (rates_.l2_latency - rates_.l1_latency) +
                               misses_l2_ * (rates_.dram_latency - rates_.l2_latency));
    result.is_from_memory = true;
  }
  return result;
}

void Walk::execute(std::size_t index, const Pass& pass) {
  const Step& step = steps_[index];
  const MachineInstruction& instruction = *step.instruction;
  for (unsigned number = 0; number < scoreboard_count; ++number) {
    if ((instruction.waits_for >> number & 1) == 0) continue;
    for (Pending& pending : scoreboards_[number]) wait_for(pending, step, pass);
    std::erase_if(scoreboards_[number], [&](const Pending& pending) {
      return pending.count <= 0 || pending.ready <= now_;
    });
  }
  const Pending result = start(step, services_[index]);
  if (instruction.scoreboard) scoreboards_[*instruction.scoreboard].push_back(result);

  double duration = instruction.stall;
  switch (instruction.kind) {
    case Kind::async_copy:
      copies_ = result;
      break;
    case Kind::commit_copies:
      committed_copies_.push_back(std::exchange(copies_, {}));
      break;
    case Kind::wait_for_copies:
      for (; committed_copies_.size() > instruction.groups_left; committed_copies_.pop_front())
        wait_for(committed_copies_.front(), step, pass);
      break;
    case Kind::bulk_copy:
      if (result.is_from_memory) bulk_loads_.push_back(result);
      break;
    case Kind::try_wait:
      wait_for_bulk_loads(step, pass);
      break;
    case Kind::tensor:
      products_ = result;
      break;
    case Kind::wait_for_wgmma:
      if (instruction.groups_left == 0) wait_for(products_, step, pass);
      break;
    case Kind::barrier:
      duration += rates_.barrier_latency + warps_in_block_;
      break;
    case Kind::cluster_barrier:
      duration += rates_.cluster_barrier_latency;
      break;
    case Kind::fence:
      duration += rates_.l2_latency;
      break;
    case Kind::branch: {
      const double falling = instruction.is_predicated && index + 1 < steps_.size()
                                 ? steps_[index + 1].longest_warps
                                 : 0;
      duration += rates_.taken_branch_latency * std::max(0.0, 1 - falling / step.longest_warps);
      break;
    }
    default:
      break;
  }
  spend(duration, step.longest_warps * pass.share, step.source, pass);
}

}  // namespace

std::vector<Use> latency_of(const std::vector<Step>& steps, const std::vector<Service>& services,
                            const sim::Activity& activity, double warps_in_block,
                            const Rates& rates) {
  Walk walk(steps, services, warps_in_block, rates);
  walk.walk({0, steps.size(), double(activity.blocks_run)});
  std::vector<Use> uses;
  uses.reserve(walk.cycles.size());
  for (const auto& [source, cycles] : walk.cycles)
    uses.push_back(
        {Resource::latency, Limiter::latency, source, cycles * activity.scale / rates.hertz()});
  return uses;
}

}  // namespace course::estimate
