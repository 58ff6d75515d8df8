#include "sim/engine/block.hpp"

#include <algorithm>

namespace course::sim {
namespace {

unsigned warps_in(const Dim3& block) { return (block.count() + warp_size - 1) / warp_size; }

}  // namespace

Block::Block(Worker& owner)
    : worker(owner),
      ordering(owner.signals, warps_in(owner.grid.launch.block), owner.grid.blocks_to_run()),
      barriers(*this) {
  const Grid& grid = worker.grid;
  for (unsigned next = 0; next < warps_in(grid.launch.block); ++next)
    warps_.push_back(std::make_unique<Warp>(*this, next));
  shared_bytes_.resize(grid.shared_bytes());
  shared_states_.resize(grid.shared_bytes());
  backlogs_.resize(grid.program.shared.size());
  for (const SharedVariable& variable : grid.program.shared) {
    const std::uint32_t bytes =
        variable.dynamic ? grid.launch.dynamic_shared_bytes : variable.bytes;
    const Address address = shared_address::make(variables_.size(), variable.offset);
    variables_.push_back({.place = {Space::shared, nullptr, &variable, bytes},
                          .address = address,
                          .bytes = bytes,
                          .first = variable.offset,
                          .data = shared_bytes_.data() + variable.offset,
                          .states = shared_states_.data() + variable.offset,
                          .shadow = std::make_unique<Shadow>(address, bytes),
                          .backlog = &backlogs_[variables_.size()]});
  }
}

void Block::start(std::uint64_t turn) {
  index = worker.grid.block_at(turn);
  position = worker.grid.launch.grid.position(index);
  ordering.start(turn);
  barriers.reset();
  origins.clear();
  std::ranges::fill(shared_bytes_, unwritten_byte);
  std::ranges::fill(shared_states_, ByteState::unwritten);
  for (Region& variable : variables_) variable.unclean = variable.bytes;
  for (const auto& each : warps_) each->start();
  live_warps_ = warps_.size();
  instructions_ = idle_cycles = clock_reads_ = 0;
}

bool Block::take_turn() {
  polled = signalled = false;
  turn_began_ = worker.instructions;
  for (bool interrupted = false; live_warps_ > 0 && !interrupted;) {
    bool moved = false;
    for (const auto& each : warps_) {
      if (!each->can_run()) continue;
      moved = true;
      interrupted = each->run() || interrupted;
    }
    if (!moved) break_deadlock();
    if (signalled && worker.grid.launch.stragglers) break;
  }
  instructions_ += worker.instructions - std::exchange(turn_began_, worker.instructions);
  return live_warps_ == 0;
}

void Block::warp_ended() {
  --live_warps_;
  barriers.warp_ended();
}

Location Block::waits_at() const {
  for (const auto& each : warps_) {
    for (const Path& path : each->paths()) {
      if (path.state == Path::State::ready)
        return worker.grid.program.sites[each->actor(path).site].location;
    }
  }
  return {};
}

void Block::break_deadlock() {
  if (std::ranges::any_of(warps_, &Warp::give_up_waiting)) return;
  for (const auto& each : warps_) {
    for (const Path& path : each->paths())
      worker.mistakes.add({each->actor(path), BadSync{BadSync::Why::barrier_never_fills}});
  }
  throw Abort{Fault::deadlock};
}

std::uint64_t Block::cycles() const {
  constexpr std::uint64_t cycles_per_instruction = 4;
  return (instructions_ + worker.instructions - turn_began_) * cycles_per_instruction + idle_cycles;
}

std::uint64_t Block::read_clock() {
  // A loop that waits for the clock would take minutes to count out a second.
  constexpr std::uint64_t patience = 4096;
  idle_cycles += ++clock_reads_ > patience ? std::min<std::uint64_t>(cycles() / 256, 1 << 20) : 1;
  return cycles();
}

}  // namespace course::sim
