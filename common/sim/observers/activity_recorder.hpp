/// @file
/// Records a launch's Activity.
#pragma once

#include <functional>
#include <list>
#include <unordered_map>
#include <vector>

#include "sim/activity.hpp"
#include "sim/launch.hpp"
#include "sim/machine/observer.hpp"
#include "sim/observers/line_sample.hpp"
#include "sim/observers/request_shape.hpp"

namespace course::sim {

class ActivityRecorder final : public Observer {
 public:
  explicit ActivityRecorder(const Launch& launch);

  [[nodiscard]] Needs needs() const override {
    return {.instructions = false, .one_core = false, .stretches = true};
  }
  Observer& for_another_core() override { return other_cores_.emplace_back(launch_); }
  void on_block_start(const Block& block) override;
  void on_block_end(const Block& block, BlockEnding ending) override;
  void on_stretch(const Warp& warp, std::uint32_t begin, std::uint32_t end,
                  LaneMask active) override;
  void on_access(const Warp& warp, const Instruction& instruction, const Request& request,
                 AccessGroup group) override;
  void on_bulk_copy(const Warp& warp, const Instruction& instruction, Operation operation,
                    Address global, std::uint32_t bytes) override;
  void on_barrier(const Block& block, unsigned barrier, std::uint32_t warps) override;

  /// What all cores have recorded. Call it once.
  Activity finish(const Memory& memory);

 private:
  /// How often stretches begin at a pc, less how often they end there. The sum of these up to a pc
  /// is how often it was executed.
  struct Boundary {
    std::int64_t warps = 0, threads = 0, longest_warps = 0;
  };

  struct WarpState {
    std::vector<std::int64_t> boundaries;  ///< By pc.
    std::vector<std::uint32_t> changed;    ///< The pcs at which those may not be 0.
    std::uint64_t instructions = 0;
    std::uint32_t time = 0;  ///< Its requests so far. A barrier evens it out.
    std::uint32_t traced = 0;
  };

  /// An access to a sampled line. Its epoch is known only when the block ends.
  struct LineUse {
    std::uint64_t line = 0;
    std::uint32_t words = 0, instruction = 0, time = 0;
    Operation operation = Operation::load;
  };

  struct BlockState {
    std::vector<WarpState> warps;
    std::vector<LineUse> uses;
    std::array<std::uint32_t, 256> recent_uses{};  ///< Indices into `uses`, by a hash of the line.
    bool is_traced = false;

    void note(const LineUse& use);
  };

  /// The last request of a memory instruction, which the next one most likely repeats.
  struct LastRequest {
    std::uint64_t serial = 0;
    std::uint32_t phase = 0;
    RequestShape shape;
  };

  BlockState& state_of(const Block& block) {
    if (&block != last_block_) last_state_ = &states_[last_block_ = &block];
    return *last_state_;
  }
  /// The engine also runs altered copies of instructions.
  [[nodiscard]] bool is_in_code(const Instruction& instruction) const {
    return std::less_equal()(&program_.code.front(), &instruction) &&
           std::less_equal()(&instruction, &program_.code.back());
  }
  [[nodiscard]] std::uint32_t index_of(const Instruction& instruction) const {
    return indices_[&instruction - program_.code.data()];
  }
  const RequestShape& shape_of(const Warp& warp, const Instruction& instruction,
                               Operation operation, AccessGroup group);
  void note_global(const Warp& warp, std::uint32_t instruction, Operation operation,
                   std::uint64_t first_line, const RequestShape& shape);
  void trace(const Warp& warp, TracedAccess access);
  void sample_uses(const Block& block);
  void note_block(const BlockActivity& block);

  // These are in activity_summary.cpp.
  void list_instructions();
  void merge(ActivityRecorder& other);
  void count_executions();
  void find_waiting();
  void summarize_blocks();
  void weigh_lines(const Memory& memory);

  const Launch& launch_;
  const Program& program_;
  /// For each pc, the index of its PTX instruction in Activity::instructions.
  std::vector<std::uint32_t> indices_;
  /// For each of Activity::instructions, whether its on_access() events are to be ignored.
  std::vector<std::uint8_t> ignored_;
  std::vector<std::uint32_t> clock_reads_;  ///< The instructions that read a clock.

  Activity activity_;
  std::vector<Boundary> boundaries_;  ///< By pc.
  /// By the instruction's entry in the pattern cache, and then by the word at which they begin.
  std::vector<std::vector<LastRequest>> last_requests_;
  LineSample sample_;
  BlockActivity longest_block_;
  std::uint64_t longest_block_cycles_ = 0;

  std::unordered_map<const Block*, BlockState> states_;
  const Block* last_block_ = nullptr;
  BlockState* last_state_ = nullptr;
  std::list<ActivityRecorder> other_cores_;
};

}  // namespace course::sim
