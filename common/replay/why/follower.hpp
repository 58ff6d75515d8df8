/// @file
/// The observer that follows values through one launch. It logs every step of the blocks that it
/// follows. Of the others it notes only which bytes they write, and their atomics on the target.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "replay/why/history.hpp"
#include "replay/why/warp_origins.hpp"
#include "sim/machine/observer.hpp"

namespace course::replay {

class Follower final : public sim::Observer {
 public:
  /// `blocks` are counted through the whole run. Without them, every block is followed.
  Follower(History& history, LaunchRecord& launch, const Target& target,
           const std::optional<std::set<std::uint64_t>>& blocks);

  [[nodiscard]] Needs needs() const override { return {.instructions = needs_instructions_}; }
  void on_block_start(const sim::Block& block) override;
  void on_block_end(const sim::Block& block, sim::BlockEnding ending) override;
  void on_instruction(const sim::Warp& warp, const sim::Instruction& instruction,
                      sim::LaneMask active, sim::LaneMask executing) override;
  void on_access(const sim::Warp& warp, const sim::Instruction& instruction,
                 const sim::Request& request, sim::AccessGroup group) override;
  void on_bad_access(const sim::Warp& warp, unsigned lane, const sim::BadAccess& access) override;

 private:
  struct FollowedBlock {
    std::deque<WarpOrigins> warps;
  };

  /// An access whose addresses are known.
  struct Access {
    const sim::Warp* warp = nullptr;
    const sim::Instruction* instruction = nullptr;
    sim::Place place;
    sim::LaneMask lanes = 0;
    std::uint32_t bytes = 0;
    Column offsets{};                     ///< In the place, or in each lane's own stack
    sim::Lanes<const std::byte*> data{};  ///< Where the bytes really are
    std::int8_t bulk_issuer = -1;
  };

  struct Operand {
    Column origins{}, values{};
  };

  /// What an atomic finds and leaves is known only once it has run.
  struct PendingAtomic {
    Access access;
    std::vector<Operand> operands;
    Column before{};  ///< The first 8 bytes of each lane's element
    bool only_adds = false;
  };

  /// Null if the warp's block is not followed.
  WarpOrigins* origins_of(const sim::Warp& warp);
  Shadow& shadow_of(const Access& access, unsigned lane);
  Origin origin_at(const Access& access, unsigned lane, std::size_t byte);
  [[nodiscard]] Origin whole_block(const sim::Warp& warp) const;
  Step new_step(Step::Kind kind, const sim::Warp& warp, const sim::Instruction& instruction,
                sim::LaneMask lanes);
  Step new_access(Step::Kind kind, const Access& access, std::size_t parts);

  void compute(const sim::Warp& warp, const sim::Instruction& instruction, sim::LaneMask lanes);
  void pass_parameter(const sim::Warp& warp, const sim::Instruction& instruction,
                      sim::LaneMask lanes);
  void load(const Access& access);
  void store(const Access& access);
  void begin_atomic(const Access& access, bool only_adds);
  void finish_atomic();
  void finish_wgmma();

  History& history_;
  LaunchRecord& launch_;
  const Target& target_;
  const std::optional<std::set<std::uint64_t>>& wanted_;
  bool needs_instructions_ = true;
  std::map<std::uint64_t, FollowedBlock> blocks_;
  /// The shared memory of a block that has ended stays until another block takes its place.
  std::map<const sim::Block*, std::map<const sim::SharedVariable*, Shadow>> shared_;

  const sim::Instruction* instruction_ = nullptr;
  std::vector<Operand> sources_;    ///< Of the current instruction, if its warp is followed
  std::vector<Operand> in_flight_;  ///< What the current asynchronous copy has read
  std::optional<PendingAtomic> atomic_;
  /// The warp whose wgmma is reading its tiles. Its step comes after those of these loads.
  const sim::Warp* multiplier_ = nullptr;
  std::uint64_t first_tile_load_ = 0;
};

}  // namespace course::replay
