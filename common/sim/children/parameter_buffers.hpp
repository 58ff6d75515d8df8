/// @file
/// The buffers that kernels write their children's arguments into. A launch gives its buffer back.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "sim/children/work.hpp"

namespace course::sim {

/// What stands between `<<<` and `>>>`, less the stream.
struct LaunchShape {
  const Kernel* kernel = nullptr;
  Dim3 grid, block;
  std::size_t dynamic_shared_bytes = 0;
};

class ParameterBuffers {
 public:
  explicit ParameterBuffers(Memory& memory) : memory_(memory) {}
  ~ParameterBuffers();
  ParameterBuffers(const ParameterBuffers&) = delete;
  ParameterBuffers& operator=(const ParameterBuffers&) = delete;

  /// An unwritten buffer. For `<<<>>>`, the shape comes with this call and not with the launch.
  Address take(std::size_t bytes, const LaunchShape& shape = {});
  /// What take() was given. Throws CallFailure if no such buffer has been taken.
  [[nodiscard]] const LaunchShape& shape_of(Address buffer) const;
  /// Takes a buffer back, and returns a task that has its contents as the kernel's arguments.
  GridTask give_back(Address buffer, const Kernel& kernel);

 private:
  struct Taken {
    Allocation* allocation = nullptr;
    LaunchShape shape;
  };

  Memory& memory_;
  std::map<Address, Taken> taken_;
  std::multimap<std::size_t, Allocation*> spare_;  ///< By size.
};

}  // namespace course::sim
