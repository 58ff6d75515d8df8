/// @file
/// One launch as a sequence of instructions in which the debugger moves back and forth.
///
/// On one core a launch repeats exactly. So the way back is to undo its stores and run it again,
/// while the host's code waits and does nothing twice.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <unordered_set>

#include "debugger/kernel/code.hpp"
#include "debugger/kernel/journal.hpp"
#include "device/base/tool.hpp"
#include "device/execution/coroutine.hpp"

namespace course::debugger {

/// Counts the instructions of all warps, from 1.
using Time = std::uint64_t;

/// Names a thread whether or not it is running.
struct ThreadId {
  std::uint64_t block = 0;
  unsigned thread = 0;

  [[nodiscard]] unsigned warp() const { return thread / sim::warp_size; }
  [[nodiscard]] unsigned lane() const { return thread % sim::warp_size; }
  bool operator==(const ThreadId&) const = default;
};

/// What a warp has done so far.
struct WarpPast {
  std::vector<std::uint32_t> passes;  ///< For each pc, how often the warp has come to it
  /// For each moving variable: 1 plus the index of its home, or 0 if it has had none.
  std::vector<sim::Lanes<std::uint16_t>> homes;
};

/// Thrown when the user interrupts a move. The timeline is then at an instruction.
struct Interrupted {};

class Timeline : private sim::Observer {
 public:
  /// The instruction that is about to run.
  struct Now {
    const sim::Warp* warp = nullptr;  ///< Null before the start and after the end
    const WarpPast* past = nullptr;
    std::uint32_t pc = 0;
    sim::LaneMask active = 0;
    Time time = 0;
  };

  Timeline(const sim::Launch& original, int launch_number, sim::Memory& device_memory,
           Journal& all_stores);

  /// Runs the launch as `director` steers it with the functions below. It has a thread of its
  /// own, so that it can outlive each run. When it returns, the launch runs to its end.
  sim::LaunchResult run(device::Tool::Simulate simulate, const std::function<void()>& director);

  /// Goes on to the next instruction at which `goal` holds. False if the launch ends first.
  bool advance(const std::function<bool()>& goal);
  /// The same for a look ahead, from which the director will come back. So a kernel that waits for
  /// the host waits in vain.
  bool explore(const std::function<bool()>& goal);
  /// Makes the next advance() begin at the start. Throws Error if that is not possible.
  void rewind();
  void go_to(Time time);
  [[nodiscard]] bool can_rewind() const { return why_irreversible().empty(); }

  [[nodiscard]] const Now& now() const { return now_; }
  [[nodiscard]] bool is_in_warp(const ThreadId& id) const {
    return now_.warp->block.index == id.block && now_.warp->index == id.warp();
  }
  /// Whether this thread is among those about to run the instruction.
  [[nodiscard]] bool is_active(const ThreadId& id) const {
    return is_in_warp(id) && (now_.active & sim::lane_bit(id.lane())) != 0;
  }
  [[nodiscard]] ThreadId active_thread(sim::LaneMask among = sim::all_lanes) const {
    return {now_.warp->block.index, now_.warp->thread(sim::first_lane(now_.active & among))};
  }

  /// The blocks that have begun and not ended.
  [[nodiscard]] std::vector<const sim::Block*> blocks() const;
  [[nodiscard]] std::uint64_t blocks_ended() const { return ended_.size(); }
  /// Null unless the thread has begun and not ended.
  [[nodiscard]] const sim::Warp* warp_of(const ThreadId& id) const;
  [[nodiscard]] bool has_ended(const ThreadId& id) const;
  [[nodiscard]] const WarpPast& past_of(const sim::Warp& warp) const;
  [[nodiscard]] const WriterLog& shared_writers(const sim::Block& block) const;
  /// Set once the launch has ended, unless the simulator has given up.
  [[nodiscard]] const std::optional<sim::LaunchResult>& result() const { return result_; }

  sim::Launch launch;
  const int number;
  const KernelCode& code;
  sim::Memory& memory;
  Journal& journal;

  /// Asked every few thousand instructions.
  std::function<bool()> is_interrupted;
  /// Told of each access to global or shared memory, before it is made.
  std::function<void(const sim::Request&, sim::AccessGroup)> on_memory_access;

 private:
  struct Resident {
    const sim::Block* block = nullptr;
    std::vector<WarpPast> warps;
  };

  void on_block_start(const sim::Block& block) override;
  void on_block_end(const sim::Block& block, sim::BlockEnding ending) override;
  void on_instruction(const sim::Warp& warp, const sim::Instruction& instruction,
                      sim::LaneMask active, sim::LaneMask executing) override;
  void on_access(const sim::Warp& warp, const sim::Instruction& instruction,
                 const sim::Request& request, sim::AccessGroup group) override;

  [[nodiscard]] std::string why_irreversible() const;
  [[nodiscard]] std::vector<sim::Allocation*> heap_blocks() const;
  void restore_start();

  std::optional<device::Coroutine> director_;
  const std::function<bool()>* goal_ = nullptr;
  bool exploring_ = false;
  bool rewinding_ = false, interrupted_ = false, host_has_run_ = false, at_end_ = false;

  Now now_;
  std::map<std::uint64_t, Resident> resident_;
  /// A block's log outlasts it, since a peer can still reach its memory.
  std::map<const sim::Block*, WriterLog> shared_writers_;
  Resident* current_ = nullptr;
  std::unordered_set<std::uint64_t> ended_;
  std::vector<sim::Allocation*> heap_at_start_;
  std::optional<sim::LaunchResult> result_;
};

}  // namespace course::debugger
