/// @file
/// Lets a debug build check each fast path against a slow and obvious twin, every time that it
/// runs.
///
/// The CMake option COURSE_VERIFY_FAST_PATHS turns this on. Other builds compile the twins, but
/// never call them.
#pragma once

#include <cstdio>
#include <cstdlib>

namespace course::sim {

#ifdef COURSE_VERIFY_FAST_PATHS
inline constexpr bool verifies_fast_paths = true;
#else
inline constexpr bool verifies_fast_paths = false;
#endif

/// Aborts unless `claim`, which a fast path relies on, holds. That would be a bug in the simulator.
inline void verify(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "A fast path of the simulator is wrong. It assumed that %s.\n", claim);
  std::abort();
}

}  // namespace course::sim
