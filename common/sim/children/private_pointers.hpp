/// @file
/// Pointers to local and shared memory, which mean nothing to a child or to a copy.
#pragma once

#include <optional>
#include <string>

#include "sim/children/work.hpp"
#include "sim/machine/observer.hpp"

namespace course::sim {

/// If a thread's 64 bits are a pointer to its local or shared memory, names that memory. A number
/// or a pair of floats that merely starts with the same bits does not count.
std::optional<std::string> private_memory_at(const Warp& warp, std::uint64_t bits);

/// Notices a child that faults on such a pointer, which it may have found anywhere.
class PrivatePointerWatch final : public Observer {
 public:
  [[nodiscard]] Needs needs() const override { return {.instructions = false}; }
  void on_bad_access(const Warp& /*warp*/, unsigned /*lane*/, const BadAccess& access) override {
    if (access.why == BadAccess::Why::stray) space = space_of(access.address);
  }

  Space space = Space::global;
};

inline constexpr const char* cure_for_private_pointer =
    "Local memory belongs to one thread and shared memory to one block, and neither lasts until a "
    "child runs. Pass the value itself, or put it in global memory: a buffer from cudaMalloc or "
    "malloc, or a __device__ variable.";

}  // namespace course::sim
