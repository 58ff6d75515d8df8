/// @file
/// Decides where `next`, `step`, `finish` and their relatives end, forwards and backwards.
#pragma once

#include <optional>
#include <vector>

#include "debugger/kernel/thread.hpp"
#include "debugger/protocol/messages.hpp"

namespace course::debugger {

/// It is shown each instruction of one thread. Like gdb, it does not step into code that has no
/// source of the program's own.
class Stepper {
 public:
  /// Throws Error for a move that makes no sense here.
  Stepper(const Move& move, const Thread& start);

  /// Whether a move forwards ends here.
  bool arrives(const Thread& thread);
  /// Shown the thread's instructions from its first on: whether a move backwards could end here.
  /// It ends at the last such place.
  bool could_return_to(const Thread& thread);

  /// What the function has returned, after `finish`.
  [[nodiscard]] const std::optional<Value>& returned() const { return returned_; }

 private:
  bool arrives_at_line(const Thread& thread, std::size_t depth);
  void note_result(const Thread& thread);

  Move::Kind kind_;
  Activation start_;
  std::size_t depth_ = 0;
  model::Location line_;
  int ptx_line_ = 0;
  std::vector<std::uint32_t> targets_;
  std::vector<model::Location> lines_by_depth_;
  std::optional<Value> returned_;
};

}  // namespace course::debugger
