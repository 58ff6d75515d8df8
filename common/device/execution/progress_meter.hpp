/// \file
/// Counts the work that has finished, so that a stopped program can be told slow from stuck.
#pragma once

#include "model/progress.hpp"

#include <atomic>
#include <cstdint>

namespace course::device {

class ProgressMeter {
 public:
  void note_queued_launch() { ++launches_; }
  void note_started_launch(std::uint64_t blocks);
  /// Any core may call this.
  void note_finished_blocks(std::uint64_t blocks);
  void note_finished_launch();
  void note_finished_transfer() { last_advance_ = now(); }
  void set_waiting_for_host(bool waiting) { waiting_for_host_ = waiting; }
  void set_projected_seconds(double seconds) { projected_seconds_ = seconds; }

  /// The time since the program began.
  [[nodiscard]] double seconds() const { return static_cast<double>(now() - start_) / 1000; }
  /// Works in a signal handler.
  [[nodiscard]] model::Progress read() const;

 private:
  /// In milliseconds, from a clock that is cheap enough to read for each block.
  static std::int64_t now();

  const std::int64_t start_ = now();
  std::atomic<std::int64_t> last_advance_ = 0;
  std::atomic<std::uint64_t> launches_ = 0, finished_launches_ = 0, blocks_ = 0;
  std::atomic<std::uint64_t> finished_blocks_ = 0;
  std::atomic<bool> waiting_for_host_ = false;
  std::atomic<double> projected_seconds_ = 0;
};

}  // namespace course::device
