/// @file
/// What a warp keeps as one of a warpgroup: the four adjacent warps that run a wgmma together.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/shadow/mistakes.hpp"
#include "sim/shadow/vector_clock.hpp"

namespace course::sim {

inline constexpr unsigned warps_in_group = 4;

/// Says that a wgmma reads or writes a register. It lapses when that wgmma has been waited for.
struct RegisterClaim {
  std::uint64_t product = 0;  ///< Which of the warp's wgmmas it is, counted from 1.
  std::uint32_t site = 0;
  Lanes<std::uint32_t> values{};  ///< Of a register of A: what it held when the wgmma began.
};

struct WarpgroupState {
  /// For a new block. The counts go on, which makes all claims lapse.
  void reset() {
    committed = finished = issued;
    has_fenced = begins_batch = false;
    last_wait = no_site;
    past = nullptr;
  }
  [[nodiscard]] bool is_in_flight(const RegisterClaim& claim) const {
    return claim.product > finished;
  }

  /// How many wgmmas the warp has begun, has put into groups, and has waited for.
  std::uint64_t issued = 0, committed = 0, finished = 0;
  bool has_fenced = false;
  bool begins_batch = false;          ///< There has been a wgmma.fence since its last wgmma.
  std::uint32_t last_wait = no_site;  ///< The site of a wait since its last wgmma
  /// What the four warps did before their latest batch of wgmmas.
  VectorClock past;
  /// By the numbers that AccumulatorWatch gives to registers.
  std::vector<RegisterClaim> claims;
};

/// Instruction::options of Flow::warpgroup. All the lanes of a warp wait for each other there.
struct MeetingOptions {
  enum class Purpose : std::uint8_t {
    fence,
    commit,
    wait,
    /// The warps wait for each other too. Sources: scale-d, and the descriptors of B and perhaps A.
    /// Instruction::offset stands for the shape and the types.
    multiply,
    /// setmaxnreg. Instruction::offset is the count.
    more_registers,
    fewer_registers,
  };
  Purpose purpose = Purpose::fence;
  std::uint8_t unused[3]{};
};

}  // namespace course::sim
