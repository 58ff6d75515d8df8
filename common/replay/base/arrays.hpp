/// @file
/// The arrays of one launch, under the names that its kernel has for them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "replay/base/kernel_code.hpp"
#include "sim/launch.hpp"
#include "sim/shadow/region.hpp"

namespace course::replay {

/// A buffer or a variable, or the part of a buffer that starts at one of the kernel's pointers.
struct Array {
  std::string name;
  ElementType type;
  bool has_own_type = false;  ///< If not, `type` is that of the first access.
  sim::Place place;
  std::int64_t start = 0;  ///< Where its element 0 is in the place
  std::size_t bytes = 0;
  bool is_const = false;

  /// The number at a byte of the place, counted from element 0. A float4 has four.
  [[nodiscard]] std::int64_t index_at(std::int64_t offset) const;
  /// "in[3]", or "in[0].w" in an array of vectors.
  [[nodiscard]] std::string element(std::int64_t index) const;
  /// " of rank 1" for the shared memory of a block in a cluster, and otherwise nothing.
  [[nodiscard]] std::string owner() const;
};

/// What the host calls a buffer: the name of its variable, or of the pointer that got it. It may
/// be empty.
const std::string& host_name(const sim::Allocation& buffer);

/// The arrays that a launch's arguments point to.
std::vector<Array> pointer_arguments(const sim::Launch& launch, const sim::Memory& memory);

class Arrays {
 public:
  Arrays(const sim::Launch& launch, const sim::Memory& memory)
      : code_(&KernelCode::of(*launch.kernel)), all_(pointer_arguments(launch, memory)) {}

  /// The number of the array that an access goes to. It is added if it is new.
  std::uint32_t find(const sim::Place& place, std::int64_t offset, ptx::Type accessed, bool writes);

  [[nodiscard]] const std::vector<Array>& all() const { return all_; }

 private:
  [[nodiscard]] Array whole(const sim::Place& place) const;

  const KernelCode* code_;
  std::vector<Array> all_;
};

/// Where in its place a region starts.
inline std::int64_t start_in_place(const sim::Region& region) {
  return region.place.space == sim::Space::global ? static_cast<std::int64_t>(region.first) : 0;
}

/// The type of the numbers that an instruction moves, `bytes` at a time.
ptx::Type type_moved(const Opcode& opcode, std::size_t bytes);

}  // namespace course::replay
