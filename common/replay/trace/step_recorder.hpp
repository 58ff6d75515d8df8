/// @file
/// Records what the warps of chosen blocks do, as the steps that page/recording.mjs describes.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "replay/base/arrays.hpp"
#include "replay/base/channel.hpp"
#include "sim/machine/observer.hpp"

namespace course::replay {

/// A thread on a line that has a part in a finding.
struct Suspect {
  std::uint64_t block = 0;
  std::uint32_t thread = 0;
  int line = 0;
  std::optional<std::int64_t> offset;  ///< In its array, if the finding is about an access
};

/// What to record of one launch.
struct Selection {
  std::set<std::uint64_t> blocks;
  std::size_t bytes_per_block = 0;
  /// Their steps, and a few before those, are kept even if their block is too long.
  std::vector<Suspect> suspects;
};

class StepRecorder final : public sim::Observer {
 public:
  StepRecorder(const sim::Launch& launch, const sim::Memory& memory, Selection selection);

  [[nodiscard]] Needs needs() const override;
  void on_block_start(const sim::Block& block) override;
  void on_block_end(const sim::Block& block, sim::BlockEnding ending) override;
  void on_instruction(const sim::Warp& warp, const sim::Instruction& instruction,
                      sim::LaneMask active, sim::LaneMask executing) override;
  void on_access(const sim::Warp& warp, const sim::Instruction& instruction,
                 const sim::Request& request, sim::AccessGroup group) override;
  void on_bad_access(const sim::Warp& warp, unsigned lane, const sim::BadAccess& access) override;
  void on_barrier(const sim::Block& block, unsigned barrier, std::uint32_t warps) override;

  /// Call it once the launch has ended.
  [[nodiscard]] Json take_steps();

  [[nodiscard]] Arrays& arrays() { return arrays_; }
  [[nodiscard]] const std::vector<sim::Mistake>& mistakes() const { return mistakes_; }
  [[nodiscard]] std::size_t blocks_recorded() const { return blocks_.size(); }
  [[nodiscard]] bool cut_a_block() const { return cut_a_block_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  struct Step {
    std::string_view kind;
    std::uint64_t block = 0;
    unsigned warp = 0;
    std::uint32_t site = 0;
    sim::LaneMask lanes = 0;
    std::uint64_t order = 0;

    std::optional<std::uint32_t> array;
    std::uint32_t bytes = 0;
    std::uint64_t cost = 0;
    std::vector<std::int64_t> offsets;
    std::vector<std::byte> values;
    bool bad = false;
    std::int8_t bulk_issuer = -1;  ///< See sim::Request::bulk_issuer.
    bool multiplies = false;       ///< It is a read by a wgmma.

    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] Json json() const;
  };

  struct BlockLog {
    std::size_t bytes = 0;
    std::vector<Suspect> suspects;
    std::deque<Step> held;  ///< The latest steps, once the block has had its share
    bool has_gap = false;
  };

  /// Null if nothing more is wanted of the block.
  BlockLog* log_of(const sim::Block& block);
  /// Makes a step the current one. An access takes the place of the step for its line.
  Step& begin(Step step);
  void end_step();
  void keep(Step step, BlockLog& log);
  [[nodiscard]] bool involves_suspect(const Step& step, const BlockLog& log) const;
  void read_stored_values();
  void note_mistakes(const sim::Block& block);

  const KernelCode& code_;
  Arrays arrays_;
  Selection selection_;
  std::map<std::uint64_t, BlockLog> blocks_;
  std::vector<Step> steps_;
  std::optional<Step> current_;
  std::vector<const std::byte*> stored_at_;  ///< For each lane of a store that has yet to happen
  std::vector<std::byte> last_loaded_;
  const sim::Instruction* instruction_ = nullptr;
  std::vector<sim::Mistake> mistakes_;
  std::uint64_t order_ = 0;
  std::size_t bytes_ = 0;
  bool cut_a_block_ = false;
};

}  // namespace course::replay
