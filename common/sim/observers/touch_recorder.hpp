/// @file
/// Lists the first accesses of single threads to global memory, for Profile::touches.
#pragma once

#include <cstddef>
#include <vector>

#include "sim/machine/observer.hpp"
#include "sim/profile.hpp"

namespace course::sim {

/// It keeps the launch on one core, so that the first accesses are the same in every run.
class TouchRecorder final : public Observer {
 public:
  explicit TouchRecorder(std::size_t limit) : limit_(limit) {}

  [[nodiscard]] Needs needs() const override { return {.instructions = false}; }
  void on_access(const Warp& warp, const Instruction& instruction, const Request& request,
                 AccessGroup group) override;
  void on_bad_access(const Warp& warp, unsigned lane, const BadAccess& access) override;

  std::vector<Touch> touches;

 private:
  [[nodiscard]] bool is_full() const { return touches.size() >= limit_; }

  std::size_t limit_;
};

}  // namespace course::sim
