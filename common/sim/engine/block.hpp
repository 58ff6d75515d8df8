/// @file
/// One block of threads: its warps, shared memory and barriers. It is reused for later blocks.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sim/checks/backlog.hpp"
#include "sim/checks/ordering.hpp"
#include "sim/engine/barriers.hpp"
#include "sim/engine/warp.hpp"
#include "sim/engine/worker.hpp"

namespace course::sim {

class Block {
 public:
  explicit Block(Worker& owner);

  /// Becomes the block that has this turn to start. Each turn must be later than the one before.
  void start(std::uint64_t turn);
  /// Runs until the block ends, which returns true, or has looped for a while.
  bool take_turn();
  [[nodiscard]] bool has_begun() const { return instructions_ != 0; }

  [[nodiscard]] Warp& warp(unsigned number) const { return *warps_[number]; }
  [[nodiscard]] const std::vector<std::unique_ptr<Warp>>& warps() const { return warps_; }
  [[nodiscard]] unsigned live_warps() const { return live_warps_; }
  void warp_ended();
  /// The line of a thread that is ready to go on, and so is not at a barrier. Empty if none is.
  [[nodiscard]] Location waits_at() const;

  /// The variable that a shared address was derived from, or null.
  [[nodiscard]] Region* shared(Address address) {
    const std::uint32_t variable = shared_address::variable(address);
    return variable < variables_.size() ? &variables_[variable] : nullptr;
  }

  /// The cycles since the block began. It is later at each call.
  std::uint64_t read_clock();
  [[nodiscard]] std::uint64_t cycles() const;

  Worker& worker;
  std::uint64_t index = 0;
  Dim3 position;
  Ordering ordering;
  Barriers barriers;
  Origins origins;
  std::string output;
  std::uint64_t idle_cycles = 0;
  bool polled = false;     ///< In its last turn, a warp seemed to wait for a flag.
  bool signalled = false;  ///< In its last turn, it sent a signal as Stragglers counts them.

 private:
  void break_deadlock();

  std::vector<std::unique_ptr<Warp>> warps_;
  unsigned live_warps_ = 0;
  std::vector<std::byte> shared_bytes_;
  std::vector<ByteState> shared_states_;
  std::vector<Region> variables_;
  std::vector<Backlog> backlogs_;
  std::uint64_t instructions_ = 0, turn_began_ = 0, clock_reads_ = 0;
};

}  // namespace course::sim
