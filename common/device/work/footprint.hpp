/// \file
/// The bytes that one piece of queued work reads and writes.
#pragma once

#include "device/work/task.hpp"
#include "sim/launch.hpp"

#include <array>
#include <vector>

namespace course::device {

struct Access {
  sim::Address begin = 0, end = 0;
  sim::Allocation* allocation = nullptr;
  bool write = false;
  bool atomic = false;
  std::uint32_t location = UINT32_MAX;  ///< For a kernel, an index into the Footprint's lines
};

class Footprint {
 public:
  Footprint() = default;
  explicit Footprint(std::vector<Access> accesses, std::vector<sim::Location> lines = {});
  explicit Footprint(const sim::LaunchResult& launch);
  /// Empty for a kernel, whose footprint is known only once it has run.
  explicit Footprint(const Task& task);

  /// One list for each combination of `write` and `atomic`, sorted and without overlaps.
  using Lists = std::array<std::vector<Access>, 4>;
  [[nodiscard]] const Lists& lists() const { return lists_; }
  [[nodiscard]] bool empty() const;

  /// The line of the kernel that made an access. Work other than a kernel has no line.
  [[nodiscard]] sim::Location location(const Access& access) const;
  [[nodiscard]] bool reads_atomically(sim::Address address) const;
  /// The accesses to pinned and managed memory.
  [[nodiscard]] std::vector<Access> host_visible() const;

 private:
  Lists lists_;
  std::vector<sim::Location> lines_;
};

}  // namespace course::device
