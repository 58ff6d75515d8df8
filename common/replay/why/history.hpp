/// @file
/// What is remembered of a whole run: its launches and transfers, the steps of the blocks that are
/// followed, and the origin of each byte of global memory.
#pragma once

#include <deque>
#include <map>
#include <string>

#include "device/work/operation.hpp"
#include "replay/why/shadow.hpp"
#include "replay/why/step_log.hpp"

namespace course::replay {

/// The element that the question is about.
struct Target {
  const sim::Allocation* buffer = nullptr;
  std::size_t offset = 0, bytes = 0;
};

class History {
 public:
  struct Transfer {
    std::string how;  ///< As in "set by the memset"
    device::CallSite site;
  };

  explicit History(std::size_t bytes_for_steps) : steps(bytes_for_steps) {}

  LaunchRecord& add_launch(const sim::Launch& launch, const sim::Memory& memory);
  /// Follows a copy or a memset, and ignores other work.
  void add_transfer(const device::Operation& operation);
  /// Notes what a library's function, which has just run, has written.
  void add_routine(const device::Operation& operation);

  [[nodiscard]] Origin origin_at(const sim::Allocation& buffer, std::size_t offset) const;
  /// The launch of an Origin::Kind::block.
  [[nodiscard]] const LaunchRecord& launch_of(Origin block) const;

  StepLog steps;
  std::deque<LaunchRecord> launches;
  std::deque<Transfer> transfers;
  std::map<const sim::Allocation*, Shadow> shadows;

 private:
  void copy_origins(const device::CopyTask& copy, std::size_t row, Origin otherwise);
};

}  // namespace course::replay
