/// \file
/// Has Linux raise SIGSYS in place of a system call that is given an address in some range.
#pragma once

#include "device/host/range_map.hpp"

#include <csignal>

namespace course::device {

/// Installs a seccomp filter in every thread, which takes no privilege. A filter cannot be removed,
/// and child processes inherit it. So it matches only calls from the code of this process's program
/// and C library, which in another program lie elsewhere. If the system refuses, as an
/// emulator does, only the functions of stand_in/file_calls.cpp can use protected pages.
void trap_system_calls_on(AddressRange memory);

/// Whether such a filter raised this SIGSYS.
bool is_trapped_system_call(const siginfo_t& signal);

}  // namespace course::device
