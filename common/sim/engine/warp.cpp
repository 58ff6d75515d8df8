#include "sim/engine/warp.hpp"

#include <algorithm>
#include <functional>
#include <string_view>

#include "sim/engine/block.hpp"

namespace course::sim {
namespace {

/// How many times a warp may go round loops before others get a turn, and what it costs to poll.
constexpr int turn_length = 256, polling_cost = 32;

}  // namespace

Warp::Warp(Block& owner, unsigned position)
    : block(owner),
      worker(owner.worker),
      program(worker.grid.program),
      index(position),
      suspects(*this, program.register_bytes),
      stacks(*this),
      file_(program.register_bytes),
      has_calls_(!program.calls.empty()),
      profiled_(worker.profiler.has_value()) {
  attach(file_.data(), worker.grid.constants());
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const Dim3 at = worker.grid.launch.block.position(thread(lane));
    set(fixed::thread_index(0), lane, at.x);
    set(fixed::thread_index(1), lane, at.y);
    set(fixed::thread_index(2), lane, at.z);
  }
  broadcast(fixed::warp_index, index);
  const std::uint64_t threads = worker.grid.launch.block.count() - thread(0);
  all_ = threads >= warp_size ? all_lanes : lane_bit(threads) - 1;
}

void Warp::start() {
  alive = all_;
  broadcast(fixed::block_index(0), block.position.x);
  if (get(fixed::block_index(1), 0) != block.position.y)
    broadcast(fixed::block_index(1), block.position.y);
  if (get(fixed::block_index(2), 0) != block.position.z)
    broadcast(fixed::block_index(2), block.position.z);
  suspects.clear_all();
  const Routine& kernel = program.routines.back();
  if (program.needs_stack || !kernel.unset.empty()) stacks.start(alive);
  copies.clear();
  bypass_ = {};
  paths_.clear();
  paths_.emplace_back(kernel.entry, alive);
  budget_ = turn_length;
  can_run_ = true;
  polled = false;
}

bool Warp::run_as_one() {
  const Instruction* const code = program.code.data();
  const Instruction* at = code + paths_.front().pc;
  const LaneMask lanes = alive;
  std::uint64_t& instructions = worker.instructions;
  bypass_.looped_apart = false;
  while (!suspects.any()) {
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
      at = target;
    } else if (instruction.flow == Flow::barrier) {
      instructions += instruction.weight;
      paths_.front() = {static_cast<std::uint32_t>(at - code), lanes, Path::State::arrived};
      bypass_.note_all_wait();
      can_run_ = false;
      block.barriers.arrive(*this);
      return true;
    } else if (instruction.flow == Flow::exit && instruction.run == nullptr) {
      instructions += instruction.weight;
      paths_.clear();
      alive = 0;
      can_run_ = false;
      block.warp_ended();
      return true;
    } else {
      break;
    }
    instructions += instruction.weight;
  }
  paths_.front().pc = at - code;
  return false;
}

bool Warp::run_paths() {
  for (interrupted_ = false; !interrupted_;) {
    const auto [path, stop] = take_rearmost();
    if (path.lanes == 0) break;
    follow(path.pc, path.lanes, stop);
    if (!interrupted_ && is_whole() && run_as_one()) return false;
  }
  wake_yielded();
  if (interrupted_) return true;
  can_run_ = false;
  if (alive == 0) {
    block.warp_ended();
  } else if (std::ranges::all_of(
                 paths_, [](const Path& path) { return path.state == Path::State::at_barrier; })) {
    for (Path& path : paths_) path.state = Path::State::arrived;
    block.barriers.arrive(*this);
  }
  return false;
}

// The lanes furthest back go first, until they catch up with the next.
std::pair<Path, std::uint32_t> Warp::take_rearmost() {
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
  if (paths_.empty()) bypass_.looped_apart = false;
  return {path, stop};
}

void Warp::wake_yielded() {
  const auto is_yielded = [](const Path& path) { return path.state == Path::State::yielded; };
  for (auto path = paths_.begin();
       (path = std::ranges::find_if(paths_, is_yielded)) != paths_.end();) {
    const Path waking = *path;
    paths_.erase(path);
    park(waking.pc, waking.lanes);
    interrupted_ = true;
  }
}

void Warp::follow(std::uint32_t pc, LaneMask active, std::uint32_t stop) {
  const Instruction* const code = program.code.data();
  for (std::uint32_t next = pc; next < stop; pc = next) {
    const Instruction& instruction = code[next++];
    const LaneMask lanes = instruction.guarded ? active & test(instruction.guard) : active;
    worker.instructions += instruction.weight;
    if (profiled_ || suspects.any()) observe(instruction, active, lanes);
    if (lanes == 0) continue;
    if (instruction.flow == Flow::next) [[likely]] {
      instruction.run(instruction, *this, lanes);
    } else if (instruction.flow == Flow::branch) {
      const bool loops = instruction.target <= pc, turn_over = loops && spend_turn();
      if (loops && lanes != alive) bypass_.looped_apart = true;
      if (lanes == active && !turn_over) {
        next = instruction.target;
        continue;
      }
      park(pc + 1, active & ~lanes);
      return turn_over ? yield(instruction.target, lanes) : park(instruction.target, lanes);
    } else if (instruction.flow == Flow::converge && are_all_here(instruction, lanes)) {
      run_together(instruction, lanes);
    } else {
      park(pc + 1, active & ~lanes);
      return leave(pc, lanes);
    }
  }
  park(pc, active);
}

void Warp::observe(const Instruction& instruction, LaneMask active, LaneMask lanes) {
  if (worker.profiler)
    worker.profiler->instruction(site(instruction, first_lane(active)), instruction, active, lanes);
  if (!suspects.any()) return;
  if (instruction.guarded) suspects.use(instruction, instruction.guard, active);
  if (lanes != 0 && instruction.flow != Flow::converge) suspects.spread(instruction, lanes);
}

void Warp::leave(std::uint32_t pc, LaneMask lanes) {
  const Instruction& instruction = program.code[pc];
  switch (instruction.flow) {
    case Flow::converge:
      bypass_.note_wait(*this, pc, lanes);
      park(pc, lanes, Path::State::converging);
      while (converge(false)) {
      }
      break;
    case Flow::barrier:
      bypass_.note_wait(*this, pc, lanes);
      park(pc, lanes, Path::State::at_barrier);
      break;
    case Flow::pause:
      park(pc + 1, lanes);
      interrupted_ = block.signalled = true;
      break;
    case Flow::exit:
      if (instruction.run != nullptr) instruction.run(instruction, *this, lanes);
      bypass_.check_exit(*this, lanes);
      alive &= ~lanes;
      while (converge(false)) {
      }
      break;
    case Flow::ret:
      for_each_lane(lanes, [&](unsigned lane) { park(stacks.ret(lane), lane_bit(lane)); });
      break;
    case Flow::call:
      for_each_lane(lanes, [&](unsigned lane) { park(stacks.call(pc, lane), lane_bit(lane)); });
      interrupted_ = spend_turn();
      break;
    default:
      for_each_lane(lanes, [&](unsigned lane) {
        const std::vector<std::uint32_t>& table = program.branch_tables[instruction.target];
        const std::uint64_t choice = get(instruction.source(0), lane);
        if (choice >= table.size()) throw Abort{Fault::illegal_address};
        park(table[choice], lane_bit(lane));
      });
      interrupted_ = spend_turn();
  }
}

void Warp::park(std::uint32_t pc, LaneMask lanes, Path::State state) {
  if (lanes == 0) return;
  for (Path& path : paths_) {
    if (path.pc == pc && path.state == state) {
      path.lanes |= lanes;
      return;
    }
  }
  paths_.push_back({pc, lanes, state});
}

bool Warp::spend_turn() {
  budget_ -= polled ? polling_cost : 1;
  if (budget_ > 0) return false;
  budget_ = turn_length;
  return true;
}

// Lanes that have left an ordinary loop wait for the rest, as they do on a GPU. But the lane that
// holds a lock must get past those that spin on it.
void Warp::yield(std::uint32_t pc, LaneMask lanes) {
  const bool waiting = std::exchange(polled, false);
  block.polled = block.polled || waiting;
  interrupted_ = !waiting && !worker.impatient;
  park(pc, lanes, interrupted_ ? Path::State::ready : Path::State::yielded);
}

Actor Warp::actor(const Instruction& instruction, unsigned lane) const {
  return {block.index, thread(lane), site(instruction, lane)};
}

void Warp::report(const Instruction& instruction, unsigned lane,
                  const decltype(Mistake::facts)& facts) {
  worker.mistakes.add({actor(instruction, lane), facts});
}

std::uint64_t Warp::fingerprint() const {
  const auto hash_of = [](const std::byte* bytes, std::size_t count) {
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes), count});
  };
  std::uint64_t hash = hash_of(file_.data(), program.register_bytes) ^
                       hash_of(stacks.region().data, stacks.region().bytes);
  for (const Path& path : paths_)
    hash += (std::uint64_t{path.pc} << 32 | path.lanes) * 0x9e3779b97f4a7c15 >> 7;
  return hash;
}

}  // namespace course::sim
