/// @file
/// Signals are the volatile and atomic accesses through which threads pass vector clocks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <unordered_map>

#include "sim/shadow/access_kind.hpp"
#include "sim/shadow/vector_clock.hpp"

namespace course::sim {

/// The word that holds a flag, a counter or a lock.
struct SignalPlace {
  std::uint64_t word = 0;  ///< Its address divided by 4.
  bool in_shared = false;
};

/// How an instruction reads or writes a signal.
struct SignalAccess {
  Scope scope = Scope::system;
  bool orders = false;  ///< A write is a release, and a read an acquire.
  /// A write that keeps what was released there before, as a read-modify-write does.
  bool continues = false;
  bool is_ticket = false;  ///< A read that also counts its thread's arrival, as atomicInc does.

  /// A store ends the release sequence, unless it comes from the thread that began it.
  [[nodiscard]] bool ends_sequence(const Epoch& releaser, const Epoch& writer) const {
    return !continues && (releaser.block != writer.block || releaser.thread != writer.thread);
  }
};

/// What a thread gets from reading one word. PTX calls the writes that build it a release sequence.
struct Released {
  VectorClock clock;
  std::uint64_t sequence = 0;  ///< Counts the stores that have replaced the clock.
  Epoch releaser;
  /// The first and the latest read since the last write.
  std::array<std::optional<Epoch>, 2> readers;
};

using ReleasedByWord = std::unordered_map<std::uint64_t, Released>;

/// The last signal that one thread read with one instruction.
struct Observation {
  const std::byte* data = nullptr;
  std::uint64_t value = 0;  ///< What the thread left there.
  Tick tick = 0;
  std::uint8_t bytes = 0;
  bool waits = false;  ///< The thread polled or took a lock, and did not just draw a ticket.

  [[nodiscard]] bool includes(const std::byte* byte) const {
    return data != nullptr && byte >= data && byte < data + bytes;
  }
  /// Whether no thread has changed the signal since.
  [[nodiscard]] bool is_current() const { return std::memcmp(data, &value, bytes) == 0; }
};

/// The vector clocks that the blocks of one cluster share.
struct ClusterClocks {
  /// What has been released at a word of any block's shared memory.
  struct SharedWord {
    VectorClock at_any_scope, to_cluster;
    Epoch releaser;
  };

  unsigned blocks = 1;
  std::unordered_map<std::uint64_t, SharedWord> in_shared;
  ReleasedByWord in_global;  ///< What has been released to the cluster, in global memory.
  std::uint64_t polls = 0;   ///< How often its threads have waited for a signal.
};

/// The vector clocks that the blocks of one core share.
class ClockGraph {
 public:
  [[nodiscard]] std::size_t size() const { return factory.nodes_in_use() + released_at.size(); }

  /// For a launch whose blocks are independent: forgets what the finished ones released.
  void clear() {
    if (!released_at.empty()) released_at = {};
  }
  /// Frees the clocks. From then on, any access that a clock might order counts as ordered.
  void abandon() {
    clear();
    abandoned = true;
  }

  ClockFactory factory;
  /// What has been released to the whole grid, in global memory.
  ReleasedByWord released_at;
  /// The site of a fence of that scope that has run. It may explain a race beyond the scope.
  std::optional<std::uint32_t> block_fence, cluster_fence;
  bool abandoned = false;
};

}  // namespace course::sim
