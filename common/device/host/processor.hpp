/// \file
/// All that depends on the host's processor, x86-64 or 64-bit Arm: what a signal handler can learn
/// about the code that it has interrupted, and how a system call is made.
#pragma once

#include <ucontext.h>

#include <array>
#include <cstdint>

namespace course::device {

/// How host code used a byte.
enum class Manner : std::uint8_t {
  move,     ///< A load or a store. On x86-64 an atomic one is the same instruction.
  update,   ///< One instruction that reads and writes, and is not atomic
  atomic,   ///< An instruction that only atomic operations use
  unknown,  ///< Only the changed value was seen
};

// For the handler of a segmentation fault.
std::uintptr_t instruction_of(const ucontext_t& context);
bool faulted_on_write(const ucontext_t& context);
Manner manner_of(const ucontext_t& context);
bool can_single_step(const ucontext_t& context);
/// Asks for SIGTRAP after the instruction, if `can_single_step`.
void set_stepping(ucontext_t& context, bool on);

struct SystemCall {
  long number = 0;
  std::array<std::uintptr_t, 6> arguments{};
};

// For the handler of SIGSYS.
SystemCall trapped_call(long number, const ucontext_t& context);
void set_call_result(ucontext_t& context, long result);

/// Makes the call from this library's own code, where no filter traps it. A failure gives the
/// negative of its errno.
long make_directly(const SystemCall& call);

}  // namespace course::device
