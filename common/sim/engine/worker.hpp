/// @file
/// One core's share of a launch: it takes blocks from the grid and runs them.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/checks/bounds.hpp"
#include "sim/checks/habit.hpp"
#include "sim/checks/ordering.hpp"
#include "sim/engine/counters.hpp"
#include "sim/engine/grid.hpp"
#include "sim/engine/pending_sums.hpp"
#include "sim/engine/sampler.hpp"

namespace course::sim {

class alignas(64) Worker {
 public:
  explicit Worker(Grid& launch_grid);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// Runs until no block is left or the launch must end. Calls `between_turns` often.
  void run(const std::function<void()>& between_turns);

  [[nodiscard]] Habit& habit(const Instruction& instruction) { return habits_[instruction.target]; }

  /// For when memory is no longer to be used as it was.
  void break_habits();

  /// Whether accesses must be recorded, for the profile or the footprint.
  [[nodiscard]] bool is_recording() const { return recording_; }
  void record(const Warp& warp, const Instruction& instruction, const Request& request,
              Group group);
  void count_stray(const Warp& warp, unsigned lane, const BadAccess& access);

  /// The blocks that it has begun and not finished.
  [[nodiscard]] const std::vector<std::unique_ptr<Block>>& resident() const { return resident_; }

  Grid& grid;
  std::uint64_t instructions = 0, global_bytes = 0, longest_block_cycles = 0;
  std::uint64_t changes = 0;   ///< Goes up whenever memory may have changed.
  std::uint64_t patterns = 0;  ///< The last Pattern::serial.
  bool impatient = false;      ///< Nothing has changed for a while, so every lane gets a turn.
  std::optional<Profiler> profiler;
  std::optional<Sampler> sampler;
  MistakeLog mistakes;
  Signals signals;
  PendingSums sums;
  RecordPool records;
  std::map<std::uint64_t, std::string> output;  ///< By block.
  std::string error_output;
  std::exception_ptr exception;

 private:
  void run_blocks(const std::function<void()>& between_turns);
  bool admit_wave(const std::function<void()>& between_turns);
  void overtake_stragglers(const std::function<void()>& between_turns);
  void run_sample(const std::function<void()>& between_turns);
  SampledBlock::Ending run_alone(Block& block, const std::function<void()>& between_turns);
  void limit_records();
  bool admit(std::size_t blocks);
  void retire(std::unique_ptr<Block> block);
  bool is_stuck();
  void give_up();

  const bool recording_;
  std::vector<Habit> habits_;
  std::vector<std::unique_ptr<Block>> resident_, spare_;
  std::pair<std::uint64_t, std::uint64_t> taken_;  ///< Blocks that are ours and have not begun.
  std::uint64_t finished_ = 0;                     ///< Since it last told the grid.
  std::int64_t record_budget_ = 0;

  /// The search for a state that comes round again while memory stays the same.
  struct Circling {
    std::uint64_t rounds = 0, progress = 0, fingerprint = 0;
  } circling_;
};

}  // namespace course::sim
