/// @file
/// The asynchronous operations that a block has under way: cp.async, bulk copies and wgmma alike.
///
/// Each completes as late as the rules allow: when a thread waits for it. docs/hopper.md has the
/// rules.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "sim/shadow/async_shadow.hpp"

namespace course::sim {

class Warp;

/// Adjacent bytes of a region.
struct ByteRange {
  std::uint32_t offset = 0, bytes = 0;

  [[nodiscard]] std::uint32_t end() const { return offset + bytes; }
};

/// The bytes of one region of global memory that a bulk copy reads or writes, in ascending order.
struct GlobalRanges {
  Region* region = nullptr;
  std::vector<ByteRange> ranges;
};

class AsyncOperation {
 public:
  /// An operation that these lanes begin now.
  AsyncOperation(AsyncKind of_kind, const Warp& by, const Instruction& begun_by, LaneMask by_lanes);
  AsyncOperation(const AsyncOperation&) = default;
  AsyncOperation& operator=(const AsyncOperation&) = delete;
  virtual ~AsyncOperation() = default;

  /// Has its effect for these lanes. `waiter` is the warp whose wait ends it.
  virtual void complete(Warp& /*waiter*/, LaneMask /*due*/) {}
  /// For cp.async, which marks no cell of the AsyncShadow: whether it is still to write this byte.
  [[nodiscard]] virtual bool will_write(const Region& /*region*/, std::uint32_t /*offset*/) const {
    return false;
  }

  [[nodiscard]] unsigned warp_index() const { return access.actor.thread / warp_size; }

  const Instruction& instruction;
  AsyncAccess access;
  LaneMask lanes;                 ///< Those for which it is still pending.
  Lanes<std::uint32_t> groups{};  ///< The number of its commit group in each lane.
  std::vector<GlobalRanges> in_global;
  bool source_is_read = false;  ///< A bulk store's thread has waited for that much.

  // For an operation that completes on an mbarrier:
  std::uint32_t counted_bytes = 0;
  VectorClock past;  ///< What came before it began. The threads that wait for it acquire this.
};

class PendingOperations {
 public:
  using List = std::vector<std::unique_ptr<AsyncOperation>>;

  explicit PendingOperations(unsigned warps) : by_warp_(warps) {}
  void clear();

  /// The oldest comes first. An operation with an mbarrier is in the list of that mbarrier's block.
  [[nodiscard]] const List& all() const { return operations_; }
  void add(std::unique_ptr<AsyncOperation> operation);
  /// How many operations of a kind with commit groups a warp has pending.
  [[nodiscard]] std::size_t count(unsigned warp, AsyncKind kind) const {
    return groups_of(warp, kind).pending;
  }

  /// How many groups each lane of a warp has committed.
  [[nodiscard]] const Lanes<std::uint32_t>& committed(unsigned warp, AsyncKind kind) const {
    return groups_of(warp, kind).committed;
  }
  void commit(const Warp& warp, LaneMask lanes, AsyncKind kind);
  /// Completes the lanes' operations, except for their `keep` newest groups. With a `keep` of -1,
  /// that includes those that are not committed yet.
  void wait(Warp& warp, LaneMask lanes, AsyncKind kind, std::int32_t keep);
  /// The same for bulk stores, but only as far as the reads of their source.
  void wait_until_read(Warp& warp, LaneMask lanes, std::int32_t keep);

  /// Takes the oldest operation that completes on the mbarrier at this shared address, if any.
  std::unique_ptr<AsyncOperation> take_oldest(std::uint32_t barrier);

 private:
  struct Groups {
    Lanes<std::uint32_t> committed{};
    std::size_t pending = 0;
  };

  [[nodiscard]] const Groups& groups_of(unsigned warp, AsyncKind kind) const {
    return by_warp_[warp][static_cast<std::size_t>(kind)];
  }
  Groups& groups_of(unsigned warp, AsyncKind kind) {
    return by_warp_[warp][static_cast<std::size_t>(kind)];
  }
  /// Those of the lanes for which a wait covers the operation.
  [[nodiscard]] LaneMask due_lanes(const AsyncOperation& operation, const Warp& warp,
                                   LaneMask lanes, AsyncKind kind, std::int32_t keep) const;
  void acquire_milestones(Warp& warp, LaneMask lanes, AsyncKind kind, std::int32_t keep) const;
  void complete(AsyncOperation& operation, Warp& waiter, LaneMask due);
  void drop_completed();

  List operations_;
  std::vector<std::array<Groups, static_cast<std::size_t>(AsyncKind::multiply) + 1>> by_warp_;
  bool used_ = false;
};

}  // namespace course::sim
