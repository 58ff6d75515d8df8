/// @file
/// Finds `__restrict__` arguments that overlap.
///
/// PTX does not say which pointers are `__restrict__`. But nvcc reads through one that is never
/// written with ld.global.nc, which promises that nothing in the launch changes those bytes.
#pragma once

#include <deque>
#include <span>

#include "sim/machine/observer.hpp"
#include "sim/observers/pointer_arguments.hpp"

namespace course::sim {

class RestrictCheck : public Observer {
 public:
  RestrictCheck(const Launch& launch, std::span<const PointerArgument> pointers);

  /// Whether a read-only argument and a written one point into the same buffer at all.
  [[nodiscard]] bool is_needed() const { return !buffers_.empty(); }

  [[nodiscard]] Needs needs() const override { return {.instructions = false, .one_core = false}; }
  void on_access(const Warp& warp, const Instruction& instruction, const Request& request,
                 AccessGroup group) override;

 private:
  struct SharedBuffer {
    const Allocation* allocation = nullptr;
    RestrictOverlap parameters;
    WrittenBytes read, written;
    std::atomic<bool> reported = false;
  };

  std::deque<SharedBuffer> buffers_;
};

}  // namespace course::sim
