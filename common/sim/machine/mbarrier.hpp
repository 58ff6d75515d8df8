/// @file
/// The state of an mbarrier, and what its block remembers of it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "sim/shadow/async_facts.hpp"

namespace course::sim {

/// The 64 bits of an mbarrier, and of the token that an arrival gets. PTX leaves them opaque, so
/// this layout is the simulator's own.
///
///      63          41   40    39           20 19            0
///     +--------------+-------+---------------+---------------+
///     |    bytes     | phase |   expected    |    pending    |
///     +--------------+-------+---------------+---------------+
struct Mbarrier {
  std::uint64_t pending : 20, expected : 20, phase : 1;
  std::uint64_t bytes : 23 = 0;  ///< Announced, but not yet copied.
};

inline constexpr std::uint32_t largest_mbarrier_count = (1 << 20) - 1;

struct MbarrierHistory {
  /// The last wait of a warp that returned.
  struct Pass {
    std::uint32_t site = no_site;
    std::uint32_t phases = 0, copies_begun = 0;  ///< As they were then.
    LaneMask lanes = 0;                          ///< Those that have seen the end of that phase.
    /// The site of a wait that returned although no phase had ended since the one before.
    std::uint32_t stale_site = no_site;
  };

  std::uint32_t init_site = no_site;
  bool has_bad_count = false;  ///< That of its mbarrier.init, which has been reported.
  std::uint32_t phases = 0;    ///< How many have ended.
  /// These two go on counting if the mbarrier is initialized again, since milestones refer to them.
  std::uint32_t copies_begun = 0, copies_landed = 0;
  std::uint32_t announced = 0, delivered = 0;  ///< The bytes of the current phase.
  std::uint32_t announced_before = 0;          ///< Those of the phase before.
  std::uint32_t announced_at = no_site, copied_at = no_site;
  std::optional<Actor> announcer;  ///< The last thread to run mbarrier.arrive.expect_tx.
  std::optional<Actor> long_wait;  ///< A thread that has tried the current phase many times.
  std::array<Pass, 32> passes;     ///< By warp.
};

/// A wait for an mbarrier that has not returned.
struct MbarrierWait {
  std::uint32_t address = 0;
  Actor actor;
  std::uint64_t changes = 0;  ///< Core::changes at its last try.
  std::uint64_t tries = 0;    ///< How many have failed while that stayed the same.
};

}  // namespace course::sim
