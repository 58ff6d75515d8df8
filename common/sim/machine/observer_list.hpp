/// @file
/// Passes each event on one core to the observers that want it.
#pragma once

#include <vector>

#include "sim/machine/observer.hpp"

namespace course::sim {

class ObserverList {
 public:
  void add(Observer& observer) {
    const Observer::Needs needs = observer.needs();
    all_.push_back(&observer);
    if (needs.instructions) of_instructions_.push_back(&observer);
    if (needs.stretches) of_stretches_.push_back(&observer);
    if (needs.accesses) of_accesses_.push_back(&observer);
    want_accesses_ = !of_accesses_.empty();
  }

  [[nodiscard]] bool want_instructions() const { return !of_instructions_.empty(); }
  [[nodiscard]] bool want_stretches() const { return !of_stretches_.empty(); }
  [[nodiscard]] bool want_accesses() const { return want_accesses_; }

  void block_start(const Block& block) const {
    for (Observer* observer : all_) observer->on_block_start(block);
  }
  /// An observer may stop needing accesses at the end of a block.
  void block_end(const Block& block, BlockEnding ending) {
    for (Observer* observer : all_) observer->on_block_end(block, ending);
    if (!want_accesses_) return;
    std::erase_if(of_accesses_,
                  [](const Observer* observer) { return !observer->needs().accesses; });
    want_accesses_ = !of_accesses_.empty();
  }
  void barrier(const Block& block, unsigned number, std::uint32_t warps) const {
    for (Observer* observer : all_) observer->on_barrier(block, number, warps);
  }
  void instruction(const Warp& warp, const Instruction& reached, LaneMask active,
                   LaneMask executing) const {
    for (Observer* observer : of_instructions_)
      observer->on_instruction(warp, reached, active, executing);
  }
  [[gnu::noinline]] void stretch(const Warp& warp, std::uint32_t begin, std::uint32_t end,
                                 LaneMask active) const {
    for (Observer* observer : of_stretches_) observer->on_stretch(warp, begin, end, active);
  }
  void wgmma(const Warp& warp, const Instruction& multiply, std::uint64_t flops) const {
    for (Observer* observer : of_instructions_) observer->on_wgmma(warp, multiply, flops);
  }
  void bulk_copy(const Warp& warp, const Instruction& copy, Operation operation, Address global,
                 std::uint32_t bytes) const {
    for (Observer* observer : of_accesses_)
      observer->on_bulk_copy(warp, copy, operation, global, bytes);
  }
  // It is kept out of line, since a loop there would slow the accesses that nobody observes.
  [[gnu::noinline]] void access(const Warp& warp, const Instruction& accessing,
                                const Request& request, AccessGroup group) const {
    for (Observer* observer : of_accesses_) observer->on_access(warp, accessing, request, group);
  }
  void bad_access(const Warp& warp, unsigned lane, const BadAccess& bad) const {
    for (Observer* observer : of_accesses_) observer->on_bad_access(warp, lane, bad);
  }
  void free(const Warp& warp, const Instruction& call, unsigned lane, Allocation& block) const {
    for (Observer* observer : all_) observer->on_free(warp, call, lane, block);
  }

 private:
  bool want_accesses_ = false;  ///< A flag of its own, since every load and store tests it.
  std::vector<Observer*> all_, of_instructions_, of_stretches_, of_accesses_;
};

}  // namespace course::sim
