/// @file
/// Finds races between the grids of one family. Those within a grid are the race detector's.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <set>
#include <vector>

#include "sim/children/conflict.hpp"
#include "sim/children/family_shadow.hpp"
#include "sim/machine/observer.hpp"

namespace course::sim {

class ConflictCheck final : public Observer {
 public:
  /// `work` is indexed by Work::id.
  explicit ConflictCheck(const std::deque<Work>& work) : work_(work) { forget(); }

  /// Says whose accesses come next.
  void begin(const Work& work);
  /// All accesses so far happen before all that are still to come.
  void forget();

  [[nodiscard]] Needs needs() const override { return {.instructions = false}; }
  void on_access(const Warp& warp, const Instruction& instruction, const Request& request,
                 AccessGroup group) override;
  void on_free(const Warp& warp, const Instruction& instruction, unsigned lane,
               Allocation& block) override;
  void on_block_end(const Block& block, BlockEnding ending) override;
  /// A copy or a memset is about to read or write these bytes. Call settle() once it has.
  void on_transfer(Allocation& allocation, std::size_t offset, std::size_t bytes, AccessKind kind);
  /// Judges the latest write, now that its values are in memory.
  void settle();

  [[nodiscard]] const SignalLog& signals() const { return signals_; }
  [[nodiscard]] const std::vector<Conflict>& conflicts() const { return conflicts_; }
  /// Whether it has had to forget accesses that could still have raced.
  [[nodiscard]] bool was_cut_short() const { return was_cut_short_; }

 private:
  using Mark = FamilyShadow::Mark;
  /// What one warp did at one line. Its lanes are in the marks.
  struct WarpAccess {
    SignalLog::Access when;
    std::uint32_t site = 0;
    AccessKind kind{};
    bool may_be_hoisted = false;
  };
  /// The access that is being checked.
  struct Current {
    Mark mark = 0;
    AccessKind kind{};
    Allocation* allocation = nullptr;
    std::uint32_t element_bytes = 0;  ///< A copy, a memset or a free has no elements.
    bool frees = false;
  };
  /// A write over an unordered write, which is legal if it leaves the bytes as they were.
  struct Overwrite {
    Conflict conflict;
    const std::byte* data = nullptr;
    std::uint32_t bytes = 0, before = 0;
  };

  Mark mark_of(const WarpAccess& access);
  static WarpAccess access_of(const Warp& warp, std::uint32_t site, AccessKind kind);
  void note_signals(const Warp& warp, const Instruction& instruction, const Request& request,
                    Address address);
  void check(const Current& current, Address address, std::size_t bytes);
  void compare(Mark earlier, const Current& current, Address address, std::uint32_t bytes);
  const Kinship& kinship_with(std::uint32_t earlier_work);
  [[nodiscard]] Conflict::Side side_of(Mark mark) const;
  [[nodiscard]] bool is_passed_by_fence(const WarpAccess& earlier, const WarpAccess& later,
                                        const Kinship& kinship) const;
  [[nodiscard]] Conflict::Link link_of(const Conflict& conflict, const WarpAccess& earlier,
                                       const WarpAccess& later) const;
  [[nodiscard]] bool is_known(const Conflict& conflict) const;
  void add(const Conflict& conflict);

  const std::deque<Work>& work_;
  const Work* running_ = nullptr;
  FamilyShadow shadow_;
  SignalLog signals_;
  std::deque<WarpAccess> accesses_;  ///< Entry 0 stands for none.
  std::uint32_t first_own_ = 0;      ///< The running work's entries start here.

  // Three direct-mapped caches.
  std::array<std::uint32_t, 256> recent_accesses_{};
  struct KnownKinship {
    std::uint32_t earlier = 0, later = 0;
    Kinship kinship;
  };
  std::array<KnownKinship, 64> kinships_{};
  /// Pairs of an earlier and a later entry that need no further look, whatever their lanes.
  std::array<std::pair<std::uint32_t, std::uint32_t>, 256> settled_pairs_{};

  std::vector<Overwrite> overwrites_;
  std::vector<Conflict> conflicts_;
  bool was_cut_short_ = false;
};

}  // namespace course::sim
