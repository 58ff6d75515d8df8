/// @file
/// Counts what each line of a launch does, for Profile::lines and Profile::total.
#pragma once

#include <array>
#include <cstdint>
#include <list>
#include <unordered_map>
#include <vector>

#include "sim/machine/observer.hpp"
#include "sim/profile.hpp"

namespace course::sim {

/// What one access of a warp costs.
Traffic count_traffic(AccessGroup group, Operation operation);

class Profiler final : public Observer {
 public:
  explicit Profiler(const Program& program)
      : program_(program), lines_(program.sites.size()), costs_(program.pattern_cache_entries) {}

  [[nodiscard]] Needs needs() const override { return {.one_core = false}; }
  Observer& for_another_core() override { return other_cores_.emplace_back(program_); }
  void on_block_end(const Block& block, BlockEnding ending) override;
  void on_instruction(const Warp& warp, const Instruction& instruction, LaneMask active,
                      LaneMask executing) override;
  void on_access(const Warp& warp, const Instruction& instruction, const Request& request,
                 AccessGroup group) override;
  void on_wgmma(const Warp& warp, const Instruction& instruction, std::uint64_t flops) override;
  void on_bulk_copy(const Warp& warp, const Instruction& instruction, Operation operation,
                    Address global, std::uint32_t bytes) override;

  /// Adds the counts of all cores.
  void add_to(Profile& profile) const;

 private:
  /// The traffic of an instruction's last access. The next one has the same traffic if it has the
  /// same pattern, and starts at the same offset (`phase`) within a sector or a bank.
  struct Cost {
    std::uint64_t serial = 0;
    std::uint32_t phase = 0;
    Traffic traffic;
  };

  const Traffic& traffic_of(const Instruction& instruction, Operation operation, AccessGroup group);
  /// The block loads from shared memory: counts its pending bulk loads as overlapped, each once.
  void count_overlap(const Block& block);

  const Program& program_;
  std::vector<LineProfile> lines_;  ///< By site.
  /// By the instruction's entry in the pattern cache, and then by the word of the sector.
  std::vector<std::array<Cost, 8>> costs_;
  /// The bytes of the bulk loads that each block has begun since its last load from shared memory.
  std::unordered_map<const Block*, std::uint64_t> newly_loading_;
  std::list<Profiler> other_cores_;
};

}  // namespace course::sim
