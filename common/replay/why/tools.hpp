/// @file
/// The two tools behind `course why`. Runs repeat exactly, so the first run only finds out which
/// bytes the question is about, and when they have their last value. Later runs stop there.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "device/base/tool.hpp"
#include "replay/base/channel.hpp"

namespace course::replay {

/// Sends where the array of a name is after each launch. With no name, it sends each copy to the
/// host.
std::unique_ptr<device::Tool> make_surveyor(const Json& request);

/// Follows the run up to one of those moments, sends the answer, and ends the program.
std::unique_ptr<device::Tool> make_investigator(const Json& request);

/// A buffer has the same number in every run, though not the same address.
class BufferNumbers {
 public:
  /// Call it before each launch and transfer, with the buffers that are known then.
  void note(const std::vector<sim::Allocation*>& buffers) {
    for (sim::Allocation* buffer : buffers) {
      if (buffer != nullptr && numbers_.try_emplace(buffer, numbered_.size()).second)
        numbered_.push_back(buffer);
    }
  }

  [[nodiscard]] std::size_t of(const sim::Allocation& buffer) const { return numbers_.at(&buffer); }
  /// Null if the run has not come to that buffer yet.
  [[nodiscard]] sim::Allocation* find(std::size_t number) const {
    return number < numbered_.size() ? numbered_[number] : nullptr;
  }

 private:
  std::unordered_map<const sim::Allocation*, std::size_t> numbers_;
  std::vector<sim::Allocation*> numbered_;
};

}  // namespace course::replay
