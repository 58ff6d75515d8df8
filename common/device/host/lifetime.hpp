/// \file
/// Follows the heap block or local variable at a host address, to tell later whether it is gone.
#pragma once

#include "device/host/heap_blocks.hpp"
#include "device/host/stack_frames.hpp"

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace course::device {

class HostLifetime {
 public:
  enum class End { freed, function_returned, scope_left };

  /// Nothing if the address is neither in a heap block nor on the calling thread's stack.
  static std::optional<HostLifetime> of(std::uintptr_t address);

  /// How it has ended, if that is certain. Only a local variable's own thread can tell.
  [[nodiscard]] std::optional<End> end() const;
  /// For End::freed.
  [[nodiscard]] sim::Location freed_at() const { return block_->freed_at.location(); }
  /// The name of a local variable, if it is known.
  [[nodiscard]] std::string name() const { return names_.empty() ? "" : names_.back(); }

 private:
  std::uintptr_t address_ = 0;
  std::shared_ptr<const BlockFate> block_;
  pid_t thread_ = 0;
  StackFrame frame_;
  std::uintptr_t caller_code_ = 0;
  std::vector<std::string> names_;  ///< Several, if the optimizer has given them one place
};

/// A number for the calling thread that, unlike a std::thread::id, the next thread does not get.
pid_t thread_number();

}  // namespace course::device
