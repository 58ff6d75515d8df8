#include "sim/machine/warp.hpp"

#include <algorithm>
#include <functional>
#include <string_view>

#include "sim/machine/block.hpp"

namespace course::sim {

Warp::Warp(Block& owner, unsigned position)
    : block(owner),
      core(owner.core),
      program(core.grid.program),
      index(position),
      taint(program.register_bytes),
      stacks(*this),
      file_(program.register_bytes),
      has_calls_(!program.calls.empty()) {
  attach(file_.data(), core.grid.constants(block.rank));
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const Dim3 at = core.grid.launch.block.position(thread(lane));
    set(fixed::thread_index(0), lane, at.x);
    set(fixed::thread_index(1), lane, at.y);
    set(fixed::thread_index(2), lane, at.z);
  }
  broadcast(fixed::warp_index, index);
  for (const Invariant& invariant : program.invariants)
    invariant.run(program.code[invariant.pc], *this, all_lanes);
  const std::uint64_t threads = core.grid.launch.block.count() - thread(0);
  all_ = threads >= warp_size ? all_lanes : lane_bit(threads) - 1;
}

void Warp::reset() {
  alive = all_;
  cluster_arrivals = cluster_waits = 0;
  broadcast(fixed::block_index(0), block.position.x);
  if (get(fixed::block_index(1), 0) != block.position.y)
    broadcast(fixed::block_index(1), block.position.y);
  if (get(fixed::block_index(2), 0) != block.position.z)
    broadcast(fixed::block_index(2), block.position.z);
  taint.clear_all();
  warpgroup.reset();
  const Routine& kernel = program.routines.back();
  if (program.needs_stack || !kernel.unset.empty()) stacks.start(alive);
  awaited.reset();
  paths_.clear();
  paths_.emplace_back(kernel.entry, alive);
  polled = must_wait = false;
}

Actor Warp::actor(const Instruction& instruction, unsigned lane) const {
  return {block.index, thread(lane), site(instruction, lane)};
}

void Warp::report(const Instruction& instruction, unsigned lane,
                  const decltype(Mistake::facts)& facts) {
  core.checks.mistakes.add({actor(instruction, lane), facts});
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
