/// @file
/// The streams and events of one grid. Any of its threads may use them, and no other grid can.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "sim/children/work.hpp"

namespace course::sim {

/// Its functions take CUDA's handles, and throw CallFailure for one that they cannot use.
class GridStreams {
 public:
  static constexpr std::uint64_t null_stream = 0, legacy_stream = 1, per_thread_stream = 2,
                                 tail_stream = 3, fire_and_forget_stream = 4;

  /// `clocks` must outlive the work that is placed.
  explicit GridStreams(ClockFactory& clocks) : clocks_(clocks) {}

  std::uint64_t create_stream();
  std::uint64_t create_event();
  void destroy_stream(std::uint64_t handle);
  void destroy_event(std::uint64_t handle);
  void record(std::uint64_t event, std::uint64_t stream, const Actor& caller);
  void wait(std::uint64_t stream, std::uint64_t event, const Actor& caller);

  /// Only checks the handle.
  void require_stream(std::uint64_t handle) const;
  /// Puts work at the end of a stream, and returns what it must wait for.
  std::vector<Work*> place(Work& work, std::uint64_t stream);

  /// Whether the grid made this stream or event and has destroyed it. A GPU may go on accepting it.
  [[nodiscard]] bool is_destroyed(std::uint64_t handle) const;

 private:
  /// What the next work in a stream waits for, or what an event stands for.
  struct Frontier {
    std::vector<Work*> last;
    VectorClock after;
  };
  struct Stream {
    std::uint64_t number = 0;
    std::uint32_t length = 0;
    Frontier frontier;
  };
  struct Handle {
    bool is_event = false, is_destroyed = false;
    Frontier recorded;
  };
  /// A stream's handle, and the block and the thread that it is for if it is an implicit one.
  using StreamKey = std::tuple<std::uint64_t, std::uint64_t, std::uint32_t>;

  std::uint64_t create(bool is_event);
  void require_handle(std::uint64_t handle, bool is_event) const;
  Stream& stream_for(std::uint64_t handle, const Actor& caller);
  Stream& stream_for_events(std::uint64_t handle, const Actor& caller);

  ClockFactory& clocks_;
  std::map<std::uint64_t, Handle> handles_;
  std::map<StreamKey, Stream> streams_;
  std::uint64_t stream_count_ = 0;
};

}  // namespace course::sim
