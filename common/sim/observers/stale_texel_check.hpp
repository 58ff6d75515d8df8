/// @file
/// Finds fetches of texels that the same launch has written.
///
/// The texture cache does not see a launch's own writes. So unlike in a race, order does not help:
/// a thread can fetch the old value of a texel that it has just written itself.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "sim/machine/observer.hpp"

namespace course::sim {

class StaleTexelCheck : public Observer {
 public:
  [[nodiscard]] Needs needs() const override { return {.instructions = false, .one_core = false}; }
  void on_access(const Warp& warp, const Instruction& instruction, const Request& request,
                 AccessGroup group) override;

 private:
  /// What one line has written to one allocation. They form a list that only grows, and that all
  /// cores read with no lock.
  struct Writes {
    const Allocation* allocation = nullptr;
    std::uint32_t site = 0;
    Writes* next = nullptr;
    WrittenBytes bytes;
  };

  WrittenBytes& bytes_written(const Allocation& allocation, std::uint32_t site);
  void check_read(const Warp& warp, const Instruction& instruction, AccessGroup group) const;

  std::atomic<Writes*> newest_ = nullptr;
  std::mutex mutex_;  ///< Guards `storage_`.
  std::deque<Writes> storage_;
};

}  // namespace course::sim
