#include "sim/engine/warp_runner.hpp"

#include <algorithm>
#include <utility>

#include "sim/checks/taint_propagation.hpp"
#include "sim/engine/block_runner.hpp"

namespace course::sim {
namespace {

/// A warp's time slice is this many iterations of loops. An iteration that polls a flag counts as
/// `polling_cost` of them, so that a warp that only waits soon makes way.
constexpr int slice_length = 256, polling_cost = 32;

}  // namespace

WarpRunner::WarpRunner(BlockRunner& owner, unsigned position)
    : Warp(owner, position),
      owner_(owner),
      observed_(core.observers.want_instructions()),
      reports_stretches_(core.observers.want_stretches()) {}

void WarpRunner::note_stretch(std::uint32_t begin, std::uint32_t end, LaneMask active) const {
  if (reports_stretches_ && begin != end) [[unlikely]]
    core.observers.stretch(*this, begin, end, active);
}

void WarpRunner::start() {
  reset();
  skipped_sync_ = {};
  budget_ = slice_length;
  can_run_ = true;
}

bool WarpRunner::run_converged() {
  const Instruction* const code = program.code.data();
  const Instruction* at = code + paths_.front().pc;
  const LaneMask lanes = alive;
  std::uint64_t& instructions = core.instructions;
  const Instruction* begin = at;
  const auto end_stretch = [&](const Instruction* end) {
    note_stretch(begin - code, end - code, lanes);
  };
  skipped_sync_.looped_apart = false;
  while (!taint.any()) {
    const Instruction& instruction = *at;
    if (instruction.is_plain) [[likely]] {
      instructions += instruction.weight;
      instruction.run(instruction, *this, lanes);
      ++at;
      continue;
    }
    const LaneMask chosen = instruction.guarded ? lanes & test(instruction.guard) : lanes;
    if (chosen == 0) {
      ++at;
    } else if (chosen != lanes) {
      break;
    } else if (instruction.flow == Flow::branch) {
      const Instruction* const target = code + instruction.target;
      if (target <= at && (polled || budget_ <= 1)) break;
      budget_ -= target <= at ? 1 : 0;
      end_stretch(at + 1);
      begin = at = target;
    } else if (instruction.flow == Flow::barrier) {
      instructions += instruction.weight;
      end_stretch(at + 1);
      paths_.front() = {static_cast<std::uint32_t>(at - code), lanes, Path::State::arrived};
      skipped_sync_.note_all_wait();
      can_run_ = false;
      owner_.barriers.arrive(*this);
      return true;
    } else if (instruction.flow == Flow::exit && instruction.run == nullptr) {
      instructions += instruction.weight;
      end_stretch(at + 1);
      paths_.clear();
      alive = 0;
      can_run_ = false;
      owner_.warp_ended();
      return true;
    } else {
      break;
    }
    instructions += instruction.weight;
  }
  end_stretch(at);
  paths_.front().pc = at - code;
  return false;
}

bool WarpRunner::run_diverged() {
  for (interrupted_ = false; !interrupted_;) {
    const auto [path, stop] = take_lowest_path();
    if (path.lanes == 0) break;
    follow(path.pc, path.lanes, stop);
    if (!interrupted_ && can_run_converged() && run_converged()) return false;
  }
  wake_yielded();
  if (interrupted_) return true;
  can_run_ = false;
  if (alive == 0) {
    owner_.warp_ended();
  } else if (std::ranges::all_of(
                 paths_, [](const Path& path) { return path.state == Path::State::at_barrier; })) {
    for (Path& path : paths_) path.state = Path::State::arrived;
    owner_.barriers.arrive(*this);
  }
  return false;
}

// The lanes with the lowest pc run first, until they reach the next path. With the order that
// compile/layout.hpp gives the code, that makes divergent lanes reconverge.
std::pair<Path, std::uint32_t> WarpRunner::take_lowest_path() {
  auto first = paths_.end();
  std::uint32_t stop = program.code.size();
  for (auto path = paths_.begin(); path != paths_.end(); ++path) {
    if (path->state != Path::State::ready) continue;
    if (first == paths_.end()) {
      first = path;
    } else {
      stop = std::min(stop, std::max(first->pc, path->pc));
      if (path->pc < first->pc) first = path;
    }
  }
  if (first == paths_.end()) return {};
  const Path path{first->pc, first->lanes};
  if (first != paths_.end() - 1) *first = paths_.back();
  paths_.pop_back();
  if (paths_.empty()) skipped_sync_.looped_apart = false;
  return {path, stop};
}

void WarpRunner::wake_yielded() {
  const auto is_yielded = [](const Path& path) { return path.state == Path::State::yielded; };
  for (auto path = paths_.begin();
       (path = std::ranges::find_if(paths_, is_yielded)) != paths_.end();) {
    const Path waking = *path;
    paths_.erase(path);
    park(waking.pc, waking.lanes);
    interrupted_ = true;
  }
}

void WarpRunner::follow(std::uint32_t pc, LaneMask active, std::uint32_t stop) {
  const Instruction* const code = program.code.data();
  std::uint32_t begin = pc;
  for (std::uint32_t next = pc; next < stop; pc = next) {
    const Instruction& instruction = code[next++];
    const LaneMask lanes = instruction.guarded ? active & test(instruction.guard) : active;
    core.instructions += instruction.weight;
    if (observed_) core.observers.instruction(*this, instruction, active, lanes);
    if (taint.any()) track_taint(instruction, active, lanes);
    if (lanes == 0) continue;
    if (instruction.flow == Flow::next) [[likely]] {
      instruction.run(instruction, *this, lanes);
    } else if (instruction.flow == Flow::branch) {
      const bool loops = instruction.target <= pc, slice_over = loops && spend_slice();
      if (loops && lanes != alive) skipped_sync_.looped_apart = true;
      note_stretch(begin, next, active);
      if (lanes == active && !slice_over) {
        begin = next = instruction.target;
        continue;
      }
      park(pc + 1, active & ~lanes);
      return slice_over ? yield(instruction.target, lanes) : park(instruction.target, lanes);
    } else if (instruction.flow == Flow::converge && are_all_here(instruction, lanes)) {
      run_together(instruction, lanes);
    } else {
      note_stretch(begin, next, active);
      park(pc + 1, active & ~lanes);
      return leave(pc, lanes);
    }
  }
  note_stretch(begin, pc, active);
  park(pc, active);
}

void WarpRunner::track_taint(const Instruction& instruction, LaneMask active, LaneMask lanes) {
  if (instruction.guarded) check_taint(*this, instruction, instruction.guard, active);
  if (lanes != 0 && instruction.flow != Flow::converge) propagate_taint(*this, instruction, lanes);
}

void WarpRunner::leave(std::uint32_t pc, LaneMask lanes) {
  const Instruction& instruction = program.code[pc];
  switch (instruction.flow) {
    case Flow::converge:
      skipped_sync_.note_wait(*this, pc, lanes);
      park(pc, lanes, Path::State::converging);
      while (converge(false)) {
      }
      break;
    case Flow::barrier:
      skipped_sync_.note_wait(*this, pc, lanes);
      park(pc, lanes, Path::State::at_barrier);
      break;
    case Flow::pause:
      park(pc + 1, lanes);
      interrupted_ = block.signalled = true;
      break;
    case Flow::exit:
      if (instruction.run != nullptr) instruction.run(instruction, *this, lanes);
      skipped_sync_.check_exit(*this, lanes);
      alive &= ~lanes;
      while (converge(false)) {
      }
      break;
    case Flow::ret:
      for_each_lane(lanes, [&](unsigned lane) { park(stacks.ret(lane), lane_bit(lane)); });
      break;
    case Flow::call:
      for_each_lane(lanes, [&](unsigned lane) { park(stacks.call(pc, lane), lane_bit(lane)); });
      interrupted_ = spend_slice();
      break;
    default:
      for_each_lane(lanes, [&](unsigned lane) {
        const std::vector<std::uint32_t>& table = program.branch_tables[instruction.target];
        const std::uint64_t choice = get(instruction.source(0), lane);
        if (choice >= table.size()) throw Abort{Fault::illegal_address};
        park(table[choice], lane_bit(lane));
      });
      interrupted_ = spend_slice();
  }
}

void WarpRunner::park(std::uint32_t pc, LaneMask lanes, Path::State state) {
  if (lanes == 0) return;
  for (Path& path : paths_) {
    if (path.pc == pc && path.state == state) {
      path.lanes |= lanes;
      return;
    }
  }
  paths_.push_back({pc, lanes, state});
}

bool WarpRunner::spend_slice() {
  budget_ -= std::exchange(must_wait, false) ? slice_length : polled ? polling_cost : 1;
  if (budget_ > 0) return false;
  budget_ = slice_length;
  return true;
}

// Lanes that have left an ordinary loop wait for the rest, as they do on a GPU. But the lane that
// holds a lock must get past those that spin on it.
void WarpRunner::yield(std::uint32_t pc, LaneMask lanes) {
  const bool waiting = std::exchange(polled, false);
  block.polled = block.polled || waiting;
  interrupted_ = !waiting && !core.stalled;
  park(pc, lanes, interrupted_ ? Path::State::ready : Path::State::yielded);
}

}  // namespace course::sim
