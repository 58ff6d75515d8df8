/// \file
/// The rules for which bytes the host may use while a kernel uses them too.
#pragma once

#include "device/checks/use.hpp"
#include "device/host/page_watch.hpp"

namespace course::device {

enum class Verdict {
  allowed,
  /// Allowed if the host's load or store was atomic or volatile, which its instruction does not
  /// show.
  unclear,
  missing_wait,
};

/// What else is known about a touch.
struct TouchContext {
  bool host_is_querying = false;  ///< It keeps asking whether the work is done
  bool kernel_polls = false;      ///< The kernel reads the same bytes as a flag
  bool atomic_follows = false;    ///< The host later updates the same bytes atomically
  bool completes_update = false;  ///< It stores to bytes that the same line has just loaded
};

/// Judges a touch of bytes that unwaited work uses. At least one of the two writes them.
Verdict judge_touch(const Use& use, const HostTouch& touch, const TouchContext& context);

/// Whether a kernel can learn, by this use, that the host has written a flag.
bool receives_signals(const Use& use);
/// Whether the host can learn, from this use, that a kernel has come this far.
bool gives_signals(const Use& use);

}  // namespace course::device
