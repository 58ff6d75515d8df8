/// @file
/// The state of one warp: its registers, its stacks, and where each of its lanes is.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/launch.hpp"
#include "sim/machine/mbarrier.hpp"
#include "sim/machine/stacks.hpp"
#include "sim/machine/warpgroup.hpp"
#include "sim/shadow/taint.hpp"

namespace course::sim {

class Block;
class Core;

/// Thrown to end the launch at once.
struct Abort {
  Fault fault = Fault::none;
};

/// Aligned storage for a warp's registers, or for a program's constants.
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

/// The lanes of a warp that are at the same instruction. A warp that has diverged has several
/// paths.
struct Path {
  enum class State : std::uint8_t {
    ready,
    yielded,     ///< Has looped for a while, and lets the other lanes go first.
    converging,  ///< Waits for the other lanes in its mask.
    at_barrier,  ///< Waits at a barrier for the rest of its warp.
    arrived,     ///< Waits at a barrier for the other warps.
  };
  std::uint32_t pc = 0;
  LaneMask lanes = 0;
  State state = State::ready;
};

/// Instructions, checks and observers see this much of a warp. WarpRunner, in engine/, runs it.
class Warp : public Registers {
 public:
  Warp(Block& owner, unsigned position);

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
  /// A hash of the warp's registers, local memory and paths.
  [[nodiscard]] std::uint64_t fingerprint() const;

  Block& block;
  Core& core;
  const Program& program;
  const unsigned index;
  LaneMask alive = 0;
  RegisterTaint taint;
  Stacks stacks;
  WarpgroupState warpgroup;
  /// How often it has arrived at the cluster's barrier, and how many waits there it has passed.
  std::uint32_t cluster_arrivals = 0, cluster_waits = 0;

  bool polled = false;     ///< It has read a flag, and may be spinning on it.
  bool must_wait = false;  ///< It has found an mbarrier's phase unfinished, so it is spinning.
  std::optional<MbarrierWait> awaited;

 protected:
  /// Puts every lane at the start of the kernel, for the block's current index.
  void reset();

  std::vector<Path> paths_;

 private:
  RegisterFile file_;
  LaneMask all_ = 0;  ///< The lanes that are threads of the block.
  const bool has_calls_;
};

/// Every handler's registers are those of a warp.
inline Warp& warp_of(Registers& registers) { return static_cast<Warp&>(registers); }

}  // namespace course::sim
