/// @file
/// One thread's call of the device runtime, and the functions that it can call.
#pragma once

#include <span>
#include <string_view>

#include "sim/children/family.hpp"

namespace course::sim {

struct RuntimeCall : LibraryCall {
  Family& family;
  /// The code was built with --default-stream per-thread.
  bool has_per_thread_default = false;
  /// A launch sets this to its kernel, once it knows that any failure from then on is one that the
  /// program may check for and handle.
  const Kernel* launches = nullptr;

  [[nodiscard]] Actor caller() const { return warp.actor(instruction, lane); }
  [[nodiscard]] std::int32_t int_argument(unsigned index) const {
    return static_cast<std::int32_t>(argument(index));
  }
  /// An argument that is a stream or an event. One that has been destroyed is reported.
  [[nodiscard]] std::uint64_t handle(unsigned index) const;
  /// An argument that is one of the grid's streams. Throws CallFailure if it is not.
  [[nodiscard]] std::uint64_t stream(unsigned index) const;
  /// An argument that points to a kernel. If it does not, the grid faults, as on a GPU.
  [[nodiscard]] const Kernel& kernel(unsigned index) const;
  /// Stores a result where an argument points.
  template <class T>
  void give(unsigned index, T value) const {
    store(argument(index), static_cast<std::uint64_t>(value), sizeof value);
  }
};

struct RuntimeFunction {
  std::string_view name;  ///< Less the "cuda".
  /// Returns what the function does if it succeeds. Otherwise it throws CallFailure.
  std::uint64_t (*run)(RuntimeCall&);
  unsigned arguments = 0;  ///< A dim3 counts as one.
  enum class Trait : std::uint8_t { none, queues_work, keeps_last_error };
  Trait trait = Trait::none;
};

/// The launches, copies, streams and events.
std::span<const RuntimeFunction> stream_functions();
/// The heap, the errors and the questions about the device and its kernels.
std::span<const RuntimeFunction> device_functions();

}  // namespace course::sim
