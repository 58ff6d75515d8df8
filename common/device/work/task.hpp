/// \file
/// The kinds of work that go into a stream or a graph. A task has been checked and can run.
#pragma once

#include "device/base/api.hpp"
#include "device/code/clusters.hpp"
#include "device/code/libraries.hpp"
#include "device/work/traced_call.hpp"

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace course::device {

/// A box of bytes: `depth` slices of `height` rows of `width` bytes.
struct Extent {
  std::size_t width = 0, height = 1, depth = 1;

  [[nodiscard]] std::size_t bytes() const { return width * height * depth; }
};

/// Where a box of bytes lies in memory.
struct Region {
  sim::Address address = 0;
  std::size_t pitch = 0, slice_pitch = 0;
  sim::Allocation* allocation = nullptr;  ///< Null for pageable memory

  /// The address of a row. Rows are numbered through the first slice, then through the next.
  [[nodiscard]] sim::Address row(const Extent& extent, std::size_t index) const {
    return address + index % extent.height * pitch + index / extent.height * slice_pitch;
  }
  [[nodiscard]] bool on_host() const {
    return allocation == nullptr || is_page_locked(*allocation);
  }
};

struct KernelTask {
  LoadedKernel kernel;
  sim::Dim3 grid, block;
  std::size_t dynamic_shared_bytes = 0;
  std::vector<std::byte> arguments;
  bool cooperative = false;
  ClusterRequest cluster_request;
  std::optional<sim::Dim3> cluster;  ///< The size that the request and the kernel come to
  std::uint32_t resident_blocks = 1;
  Error injected_fault = Error::none;
  const Api* api = nullptr;  ///< The API that launched it, which names the error if it fails
};

/// When the bytes of a copy reach their destination.
enum class Arrival {
  in_stream_order,      ///< When the work runs, which the call either waits for or only queues
  after_return,         ///< The call seems to wait, but may return a little too early
  at_once_in_practice,  ///< Likewise by the manual, though no GPU has been seen to
};

struct CopyTask {
  Region to, from;
  Extent extent;
  std::shared_ptr<std::vector<std::byte>> staged;  ///< A pageable source, as it was at the call
  Arrival arrival = Arrival::in_stream_order;

  [[nodiscard]] Direction direction() const {
    using enum Direction;
    if (from.on_host()) return to.on_host() ? host_to_host : host_to_device;
    return to.on_host() ? device_to_host : device_to_device;
  }
  [[nodiscard]] bool pageable() const {
    return to.allocation == nullptr || from.allocation == nullptr;
  }
};

struct FillTask {
  Region to;
  Extent extent;
  unsigned value = 0;
  std::size_t element_bytes = 1;
};

/// Whether an executable graph can change one memset to the other.
bool can_become(const FillTask& before, const FillTask& after);

struct HostTask {
  std::function<void()> function;
  // What the program passed, which it can ask a graph's node for.
  void (*programs_function)(void*) = nullptr;
  void* programs_data = nullptr;
};

/// Allocates or frees a buffer in stream order.
struct PoolTask {
  sim::Allocation* allocation = nullptr;
  bool frees = false;
};

class RoutineRun;

/// A function of one of NVIDIA's libraries. A GPU runs it as kernels, and the simulator as host
/// code.
struct RoutineTask {
  std::string name;
  std::vector<sim::Address> addresses;  ///< The pointers that it was given
  bool loads_pointers = false;          ///< It finds more of them in device memory
  std::function<void(RoutineRun&)> body;
};

/// Does nothing but take its place in the order.
struct Marker {
  Work work = Work::other;
};

using Task = std::variant<Marker, KernelTask, CopyTask, FillTask, HostTask, PoolTask, RoutineTask>;

/// Whether a GPU does this work with its multiprocessors.
inline bool runs_kernels(const Task& task) {
  return std::holds_alternative<KernelTask>(task) || std::holds_alternative<RoutineTask>(task);
}

inline bool frees_memory(const Task& task) {
  const auto* pool = std::get_if<PoolTask>(&task);
  return pool != nullptr && pool->frees;
}

/// The same for launches of one kernel with the same size and arguments.
std::size_t hash_of(const KernelTask& launch);

/// How a finding names a task: "the kernel scale", "the copy".
std::string describe(const Task& task);

/// Fills in what the trace says about a task.
void record(const Task& task, Call& call);
void record_launch(const KernelTask& task, Launch& launch);

}  // namespace course::device
