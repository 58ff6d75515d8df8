/// @file
/// Which bytes of an allocation have been given a value.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "sim/zeroed_array.hpp"

namespace course::sim {

/// A bitmap with one bit for each byte. Several cores may mark and read it at once.
class WrittenBytes {
 public:
  /// Starts tracking `bytes` unwritten bytes. Until then, every byte counts as written.
  void track(std::size_t bytes);

  void mark(std::size_t offset, std::size_t bytes) {
    if (!complete()) set(offset, bytes);
  }
  /// Makes a range unwritten again. It must not be called while a kernel runs.
  void unmark(std::size_t offset, std::size_t bytes);
  /// Checks whether every byte has been written by now, which makes later calls cheap.
  void settle();
  /// Neither of these two may be called while a kernel runs.
  void assign(const WrittenBytes& other);
  [[nodiscard]] bool equals(const WrittenBytes& other) const;

  [[nodiscard]] bool all(std::size_t offset, std::size_t bytes) const {
    return complete() || count(offset, bytes) == bytes;
  }
  /// How many bytes of the range are written.
  [[nodiscard]] std::size_t count(std::size_t offset, std::size_t bytes) const;

  /// The first byte at or after `offset` that is written (or is not), or else the size.
  [[nodiscard]] std::size_t next(std::size_t offset, bool written) const;

  /// True only if every byte is written; it may be false even then.
  [[nodiscard]] bool complete() const { return complete_.load(std::memory_order_relaxed); }

  /// Whether nothing has ever been written.
  [[nodiscard]] bool untouched() const { return untouched_.load(std::memory_order_relaxed); }

 private:
  void set(std::size_t offset, std::size_t bytes);

  std::size_t bytes_ = 0;
  std::size_t settled_ = 0;          ///< settle() has found all bytes before this one written.
  ZeroedArray<std::uint64_t> bits_;  ///< Out of date while `complete_` is set.
  std::atomic<bool> complete_ = true, untouched_ = false;
};

}  // namespace course::sim
