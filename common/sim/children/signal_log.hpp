/// @file
/// The latest atomic and volatile accesses of each warp, through which a grid can pass data to
/// another one. Vector clocks do that job within a grid, and end with it.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "sim/memory.hpp"
#include "sim/shadow/vector_clock.hpp"

namespace course::sim {

struct SignalEvent {
  Address address = 0;
  std::uint32_t time = 0;  ///< Counts the signals of all grids.
  Tick barrier = 0;        ///< For a write: the tick of its block's last barrier.
  std::uint8_t warp = 0;
  bool is_fenced = false;  ///< For a write: its block has run a fence or a release.
};

class SignalLog {
 public:
  /// An access by a warp of some grid, and the time() when it was made.
  struct Access {
    std::uint32_t grid = 0, block = 0, time = 0;
    Tick tick = 0;
    std::uint8_t warp = 0;
  };

  [[nodiscard]] std::uint32_t time() const { return time_; }

  void note_write(std::uint32_t grid, std::uint32_t block, SignalEvent signal);
  /// Reads are kept only for the blocks that are running.
  void note_read(std::uint32_t block, Address address);
  void end_block(std::uint32_t block) { reads_.erase(block); }
  void clear() { writes_.clear(); }

  [[nodiscard]] std::span<const SignalEvent> read_by(std::uint32_t block) const;
  /// Whether a fenced signal was sent after the access.
  [[nodiscard]] bool is_released(const Access& access) const;
  /// Whether any signal was sent after the access, and one of `reads` then saw it.
  [[nodiscard]] bool is_announced(const Access& access, std::span<const SignalEvent> reads) const;

 private:
  [[nodiscard]] std::span<const SignalEvent> written_by_block_of(const Access& access) const;

  std::uint32_t time_ = 0;
  std::unordered_map<std::uint64_t, std::vector<SignalEvent>> writes_;  ///< By grid and block.
  std::unordered_map<std::uint32_t, std::vector<SignalEvent>> reads_;   ///< By block.
};

}  // namespace course::sim
