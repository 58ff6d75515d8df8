/// @file
/// How an instruction says that a thread has broken a limit or an alignment of the hardware.
#pragma once

#include "sim/machine/core.hpp"

namespace course::sim {

/// Reports the rule, and ends the launch if a GPU would: with `fault`.
inline void break_rule(Warp& warp, const Instruction& instruction, unsigned lane,
                       const BrokenRule& facts, Fault fault = Fault::none) {
  warp.core.grid.broken_rules.add(warp.actor(instruction, lane), facts);
  if (fault != Fault::none) throw Abort{fault};
}

}  // namespace course::sim
