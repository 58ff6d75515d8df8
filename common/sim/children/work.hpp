/// @file
/// The tree of work that grows from one launch by the host, and the order that its branches are in.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "sim/children/signal_log.hpp"
#include "sim/launch.hpp"
#include "sim/shadow/mistakes.hpp"

namespace course::sim {

/// What a child grid needs until it has run, besides its kernel and its shape.
struct GridTask {
  std::vector<std::byte> arguments;
  std::vector<std::size_t> unset_argument_words;
  std::size_t dynamic_shared_bytes = 0;
  std::uint32_t resident_blocks = 1;
  StackLimit stack;
  /// An argument points to local or shared memory. That has been reported, and spoils the rest.
  bool has_private_pointer = false;
};

/// A copy or a memset of `height` rows.
struct TransferTask {
  struct Rows {
    Address address = 0;
    std::size_t pitch = 0;
  };
  Rows to, from;  ///< A memset has no `from`.
  std::size_t width = 0, height = 1;
  std::byte value{};

  [[nodiscard]] bool is_copy() const { return from.address != 0; }
};

/// The thread that queued some work, and what it knew then.
struct Origin {
  Actor actor;  ///< Its site is one of the parent's kernel.
  Tick tick = 0;
  std::shared_ptr<const void> clock_anchor;
  VectorClock past;                  ///< The parent's accesses that happen before the work.
  std::vector<SignalEvent> signals;  ///< Those that its block had read.
};

/// Where some work stands among the work that its parent queued.
struct StreamPlace {
  std::uint64_t stream = 0;  ///< Unique among the parent's streams.
  std::uint32_t position = 0;
  bool is_tail = false;
  /// The work in other streams that events make it wait for. A stream counts as a block here, and
  /// a position as a tick.
  VectorClock after;
};

/// A grid, a copy or a memset.
struct Work {
  /// Makes it a child of `queued_by`.
  void attach_to(Work& queued_by);
  /// Its ancestor at that depth, or itself. It takes logarithmic time.
  [[nodiscard]] const Work& ancestor_at(std::uint32_t wanted_depth) const;
  /// The line that queued it. The root has none.
  [[nodiscard]] const Location& queued_at() const;
  /// The line of an access that it made.
  [[nodiscard]] const Location& line(std::uint32_t site) const;
  /// "the kernel scale", "the copy", "the memset".
  [[nodiscard]] std::string name() const;

  std::uint32_t id = 0;
  const Kernel* kernel = nullptr;  ///< Null for a copy or a memset.
  Dim3 grid, block;
  bool is_copy = false;
  std::unique_ptr<std::variant<GridTask, TransferTask>> task;  ///< Null once it has run.

  Work* parent = nullptr;
  const Work* far_ancestor = nullptr;  ///< A skew-binary jump pointer. The root has none.
  std::uint32_t depth = 0;
  std::uint32_t nesting = 0;  ///< Its depth, not counting tail launches.
  /// The depth of the nearest work, from itself upwards, whose Origin has signals.
  std::uint32_t signalled_depth = 0;
  Origin origin;
  StreamPlace place;

  // These belong to the Schedule.
  std::uint32_t waits_for = 0, open_children = 0, open_tails = 0;
  bool takes_slot = false;
  Work* first_tail = nullptr;
  std::vector<Work*> successors;
};

/// How some work that has run is related to some that runs later.
struct Kinship {
  enum class Order : std::uint8_t {
    none,
    certain,
    /// They are in one stream, where unordered threads put them. Either could have come first.
    by_luck,
    /// The earlier is an ancestor, and `later_branch->origin` says which of its accesses come
    /// first.
    by_origin,
  };
  Order order = Order::none;
  /// The children of their closest common ancestor that lead to each. If the earlier is that
  /// ancestor, it has no branch.
  const Work *earlier_branch = nullptr, *later_branch = nullptr;
};

Kinship kinship_of(const Work& earlier, const Work& later);

}  // namespace course::sim
