/// @file
/// Finds arrays in a block's `extern __shared__` memory that overlap, though they are used as
/// separate ones.
///
/// Compiled code does not say where an array that is carved from that memory ends, and one buffer
/// may be viewed under several names. So the evidence is a lost store: one line overwrites what
/// another has stored and nothing has read, and the first array is then read there all the same.
/// Every block has the same layout, so only the first one is watched.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "sim/observers/idle_observer.hpp"

namespace course::sim {

class SharedLayoutCheck : public Observer {
 public:
  [[nodiscard]] Needs needs() const override {
    return {.instructions = false, .accesses = !finished_, .one_core = false};
  }
  Observer& for_another_core() override { return idle_; }
  void on_block_start(const Block& block) override;
  void on_block_end(const Block& block, BlockEnding ending) override;
  void on_access(const Warp& warp, const Instruction& instruction, const Request& request,
                 AccessGroup group) override;

  void add_to(MistakeLog& mistakes) const;

 private:
  /// The bytes from the lowest to the highest that a line or an instruction has accessed.
  struct Span {
    std::uint32_t begin = ~0U, end = 0;

    void cover(AccessGroup group) {
      begin = std::min(begin, group.begin());
      end = std::max(end, group.end());
    }
  };
  struct StoringLine {
    Span span;
    std::uint32_t first_value = 0;
    bool varies = false;  ///< If not, it only fills memory with a default.
  };
  struct Loads {
    Span span;
    std::uint32_t site = 0;
    bool atomic = false;
  };
  struct Store {
    std::uint32_t site = no_site, value = 0;
    std::uint16_t thread = 0;
    std::uint8_t name = 0, bytes = 0;
    bool atomic = false;
  };
  /// One word, or one narrower element, at the offset of its first byte.
  struct Cell {
    Store last, lost;  ///< `last` replaced `lost` before anything had read that.
    bool read = false;
  };
  /// All the cells in which one line has overwritten another's store, and which were then read.
  struct Loss {
    Store last, lost;
    std::set<const Instruction*> readers;
  };

  void note_read(const Warp& warp, const Instruction& instruction, AccessGroup group, bool atomic);
  void note_store(const Warp& warp, const Instruction& instruction, AccessGroup group);
  void add_if_two_names(const Loss& loss, MistakeLog& mistakes) const;
  void add_if_overrun(const Loss& loss, MistakeLog& mistakes) const;

  IdleObserver idle_;
  const Block* watched_ = nullptr;
  std::uint64_t block_index_ = 0;
  bool finished_ = false;
  Place place_;
  std::vector<Cell> cells_;
  std::map<std::uint32_t, StoringLine> stores_;  ///< By site.
  std::map<const Instruction*, Loads> loads_;
  /// By the sites of the two stores, and the name that the last one went through.
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint8_t>, Loss> losses_;
};

}  // namespace course::sim
