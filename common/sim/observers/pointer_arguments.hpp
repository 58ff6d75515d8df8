/// @file
/// The buffers that a launch's arguments point to.
#pragma once

#include <cstring>
#include <vector>

#include "sim/launch.hpp"

namespace course::sim {

struct PointerArgument {
  std::size_t word = 0;  ///< It is in bytes 8 * word to 8 * word + 7 of the arguments.
  const Allocation* allocation = nullptr;
};

inline std::vector<PointerArgument> pointer_arguments(const Launch& launch, const Memory& memory) {
  std::vector<PointerArgument> pointers;
  for (std::size_t word = 0; word < launch.arguments.size() / 8; ++word) {
    Address address = 0;
    std::memcpy(&address, &launch.arguments[word * 8], sizeof address);
    const Allocation* allocation = memory.find(address);
    if (allocation != nullptr && !allocation->freed) pointers.push_back({word, allocation});
  }
  return pointers;
}

}  // namespace course::sim
