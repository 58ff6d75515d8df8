/// @file
/// Thirty-two threads that run each instruction together wherever they can.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/checks/bypass.hpp"
#include "sim/checks/suspects.hpp"
#include "sim/engine/stacks.hpp"
#include "sim/launch.hpp"

namespace course::sim {

class Block;
class Worker;

/// Ends the launch at once.
struct Abort {
  Fault fault = Fault::none;
};

/// Memory for slots.
class RegisterFile {
 public:
  explicit RegisterFile(std::size_t bytes) : lines_(bytes / slot_alignment + 1) {}
  [[nodiscard]] std::byte* data() { return lines_.front().bytes.data(); }
  [[nodiscard]] const std::byte* data() const { return lines_.front().bytes.data(); }

 private:
  struct alignas(slot_alignment) Line {
    std::array<std::byte, slot_alignment> bytes;
  };
  std::vector<Line> lines_;
};

/// Lanes of a warp that are at the same instruction.
struct Path {
  enum class State : std::uint8_t {
    ready,
    yielded,     ///< Has looped for a while, and lets the other lanes go first.
    converging,  ///< Waits for the other lanes in its mask.
    at_barrier,  ///< Waits for the rest of the warp,
    arrived,     ///< and then for the other warps.
  };
  std::uint32_t pc = 0;
  LaneMask lanes = 0;
  State state = State::ready;
};

/// A cp.async whose bytes have been read, and will be stored when its threads wait for it.
struct PendingCopy {
  const Instruction* instruction = nullptr;
  Pattern destination;  ///< Its lanes are those that have not waited yet.
  Lanes<std::uint32_t> commit_groups{};
  std::array<std::byte, std::size_t{16} * warp_size> bytes{};
};

class Warp : public Registers {
 public:
  Warp(Block& owner, unsigned position);

  /// Begins the kernel anew, for the block's current index.
  void start();
  [[nodiscard]] bool can_run() const { return can_run_; }
  /// Runs until every lane has ended or must wait. True if it stopped early to let others run.
  bool run() { return !(is_whole() && run_as_one()) && run_paths(); }

  /// Lets lanes that have arrived at a barrier go on.
  void leave_barrier() {
    for (Path& path : paths_) {
      ++path.pc;
      path.state = Path::State::ready;
    }
    can_run_ = true;
  }
  /// Reports lanes that wait for others of the warp in vain, and lets them go on. False if none do.
  bool give_up_waiting();

  [[nodiscard]] unsigned thread(unsigned lane) const { return index * warp_size + lane; }
  [[nodiscard]] std::uint32_t site(const Instruction& instruction, unsigned lane) const {
    return has_calls_ && program.sites[instruction.site].system
               ? stacks.own_site(lane, instruction.site)
               : instruction.site;
  }
  [[nodiscard]] Actor actor(const Instruction& instruction, unsigned lane) const;
  [[nodiscard]] Actor actor(const Path& path) const {
    return actor(program.code[path.pc], first_lane(path.lanes));
  }
  void report(const Instruction& instruction, unsigned lane, const decltype(Mistake::facts)& facts);

  [[nodiscard]] const std::vector<Path>& paths() const { return paths_; }
  /// Changes whenever its registers, local memory or paths do.
  [[nodiscard]] std::uint64_t fingerprint() const;

  Block& block;
  Worker& worker;
  const Program& program;
  const unsigned index;
  LaneMask alive = 0;
  Suspects suspects;
  Stacks stacks;

  bool polled = false;  ///< It has looked at a flag, and may be waiting for it.
  std::vector<PendingCopy> copies;
  Lanes<std::uint32_t> copy_groups{};  ///< How many groups of copies each lane has committed.

 private:
  [[nodiscard]] bool is_whole() const {
    return !profiled_ && paths_.size() == 1 && paths_.front().state == Path::State::ready;
  }
  /// The quick way, for as long as all lanes go together and nothing watches them. True if that
  /// brought them to a barrier or to their end.
  bool run_as_one();
  /// The general way. True if it stopped early.
  bool run_paths();
  /// A path that is ready, or one without lanes, and where it catches up with another.
  inline std::pair<Path, std::uint32_t> take_rearmost();
  void wake_yielded();
  inline void follow(std::uint32_t pc, LaneMask active, std::uint32_t stop);
  void observe(const Instruction& instruction, LaneMask active, LaneMask lanes);
  void leave(std::uint32_t pc, LaneMask lanes);
  void park(std::uint32_t pc, LaneMask lanes, Path::State state = Path::State::ready);
  [[nodiscard]] bool spend_turn();
  void yield(std::uint32_t pc, LaneMask lanes);

  [[nodiscard]] LaneMask with_mask(const Instruction& instruction, LaneMask mask) const;
  [[nodiscard]] bool are_all_here(const Instruction& instruction, LaneMask lanes) const;
  bool converge(bool by_force);
  void run_together(const Instruction& instruction, LaneMask lanes);
  void run_across_paths(const Instruction& model, LaneMask lanes);

  RegisterFile file_;
  Bypass bypass_;
  std::vector<Path> paths_;
  LaneMask all_ = 0;  ///< The lanes that are threads of the block.
  int budget_ = 0;
  bool can_run_ = false, interrupted_ = false;
  const bool has_calls_, profiled_;
};

/// Every handler's registers are those of a warp.
inline Warp& warp_of(Registers& registers) { return static_cast<Warp&>(registers); }

}  // namespace course::sim
