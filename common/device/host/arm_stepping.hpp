/// \file
/// Single-steps a load or a store on 64-bit Arm, where a program cannot set a trap flag for itself.
/// This is what debuggers call displaced stepping: the thread runs a copy of the instruction that
/// has a breakpoint after it, and is then sent back to the instruction after the original.
///
/// Signal handlers call these functions, one thread at a time.
#pragma once

#include <ucontext.h>

#include <cstdint>

namespace course::device::arm {

/// Whether the instruction at `pc` does the same from another address, and has a copy there.
bool can_step(std::uintptr_t pc);

/// Turns to the copy, which raises SIGTRAP when it has run, or from that trap back to the program.
/// `can_step` must have allowed it.
void set_stepping(ucontext_t& context, bool on);

/// Where the program has the instruction at `pc`, which may be a copy.
std::uintptr_t original_of(std::uintptr_t pc);

}  // namespace course::device::arm
