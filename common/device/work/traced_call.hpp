/// \file
/// What the trace says about one call. This is data only, and a lesson's checks read it.
#pragma once

#include "sim/profile.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace course::device {

/// What a call puts in a stream.
enum class Work { none, kernel, copy, memset, record, wait, host_function, allocate, free, other };

/// Which way a copy really goes. Pinned memory counts as host, managed memory as device.
enum class Direction { host_to_host, host_to_device, device_to_host, device_to_device };

/// One kernel launch.
struct Launch {
  std::string symbol;  ///< Mangled
  std::string kernel;  ///< "scale": no namespace, template arguments or parameters
  std::array<unsigned, 3> grid{};
  std::array<unsigned, 3> block{};
  std::array<unsigned, 3> cluster{1, 1, 1};  ///< In blocks
  std::size_t dynamic_shared_bytes = 0;
  std::vector<std::uint64_t> arguments;  ///< The first 8 bytes of each, zero-extended
  std::string image;                     ///< "sm_86" for a cubin, "compute_75" for PTX
  std::string image_reason;
  bool cooperative = false;
  std::uint64_t resident_blocks = 0;  ///< How many of its blocks the whole GPU can hold at once
  sim::Profile profile;               ///< Filled in once it has run, if profiling is on
};

/// One call of the runtime API. A graph launch is followed by one entry for each of its nodes.
struct Call {
  std::string name;  ///< "cudaMemcpy". `<<<>>>` and the per-thread variants use the plain name.
  int result = 0;    ///< A cudaError_t
  std::string file;  ///< The innermost line outside CUDA's and the standard headers, if known
  int line = 0;

  std::size_t bytes = 0;            ///< Allocated, copied or set
  const void* pointer = nullptr;    ///< Allocated, freed, or written by a copy or memset
  const void* source = nullptr;     ///< Read by a copy
  Direction direction{};            ///< Of a copy
  bool pageable = false;            ///< A copy's host side is not pinned
  std::size_t unwritten_bytes = 0;  ///< In a copy's device source, once the copy has run
  const void* stream = nullptr;     ///< Null for the legacy default stream
  const void* event = nullptr;      ///< For cudaEventElapsedTime, the start
  const void* end_event = nullptr;  ///< For cudaEventElapsedTime
  float elapsed_ms = 0;             ///< What cudaEventElapsedTime gave
  std::optional<Launch> launch;

  Work work = Work::none;
  bool captured = false;    ///< It went into a graph, so it queued nothing
  bool graph_node = false;  ///< Queued by the cudaGraphLaunch above it, not called by the program
  /// The entries whose work must end before this work starts, by stream order, events or graph
  /// edges; for a call that queues nothing, the work that it waited for. See waits_for().
  std::vector<std::size_t> after;
  bool blocked_host = false;  ///< The call returned only once `after` and its own work had ended

  double called_us = 0;  ///< On the virtual clock, as are the next two
  double start_us = 0;   ///< Of its work, once that has run
  double end_us = 0;
};

/// Whether the work of entry `later` can start only after that of entry `earlier` has ended:
/// through streams, events and graph edges, or because the host waited in between.
inline bool waits_for(const std::vector<Call>& trace, std::size_t later, std::size_t earlier) {
  std::vector<bool> ended(later + 1);
  ended[later] = true;
  for (std::size_t i = later; i > earlier; --i) {
    if (!ended[i] && !trace[i].blocked_host) continue;
    for (const std::size_t before : trace[i].after) ended[before] = true;
  }
  return earlier < later && (ended[earlier] || trace[earlier].blocked_host);
}

}  // namespace course::device
