/// @file
/// Copies of whole buffers, and which of them each buffer is known to equal.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include "sim/memory.hpp"

namespace course::sim {

/// All that a kernel can learn from one buffer.
struct BufferCopy {
  explicit BufferCopy(Allocation& buffer);

  Allocation& source;
  std::vector<std::byte> bytes;
  WrittenBytes written;
  RowLayout rows;
};

using Snapshot = std::shared_ptr<const BufferCopy>;

/// It must outlive the snapshots that it gives out.
class Snapshots {
 public:
  /// The buffer as it is now. If a recent snapshot still equals it, that one is shared.
  Snapshot take(Allocation& buffer);
  /// Whether the buffer is still allocated, and equals the snapshot.
  bool is_current(const Snapshot& snapshot);
  void restore(const Snapshot& snapshot);

  /// Once a buffer has been found equal to a snapshot, it is not compared again until one of these
  /// says that it may have changed.
  void forget(const Allocation& buffer) { known_.erase(&buffer); }
  void forget_all() { known_.clear(); }

  [[nodiscard]] std::size_t bytes_in_use() const { return bytes_in_use_; }

 private:
  void remember(const Snapshot& snapshot);

  std::size_t bytes_in_use_ = 0;
  std::map<const Allocation*, std::weak_ptr<const BufferCopy>> known_;
  /// The snapshots of each buffer that are in use, oldest first.
  std::map<const Allocation*, std::vector<std::weak_ptr<const BufferCopy>>> taken_;
};

}  // namespace course::sim
