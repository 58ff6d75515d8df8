/// \file
/// The settings of a context, which last until it is destroyed or reset.
#pragma once

#include <array>
#include <cstddef>

namespace course::device {

struct Context {
  static constexpr std::size_t stack_limit = 0, heap_limit = 2, pending_launch_limit = 4;
  static constexpr unsigned map_host_flag = 8;

  /// Numbered as CUDA numbers its limits: stack, printf buffer, heap, synchronization depth,
  /// pending launches, L2 fetch granularity, persisting L2.
  std::array<std::size_t, 7> limits{1024, 8650752, 8 << 20, 0, 2048, 64, 0};
  unsigned flags = map_host_flag;
  int cache_config = 0;  ///< A hint about speed, kept as given
  /// A kernel that needs the printf buffer, or the heap, has been launched. Its size is now fixed.
  bool has_printf_buffer = false, has_heap = false;
};

}  // namespace course::device
