#include "sim/children/parameter_buffers.hpp"

#include <algorithm>

#include "sim/children.hpp"

namespace course::sim {

ParameterBuffers::~ParameterBuffers() {
  for (const auto& [address, taken] : taken_) memory_.free(*taken.allocation);
  for (const auto& [bytes, allocation] : spare_) memory_.free(*allocation);
}

Address ParameterBuffers::take(std::size_t bytes, const LaunchShape& shape) {
  Allocation* allocation = nullptr;
  if (const auto spare = spare_.extract(bytes)) {
    allocation = spare.mapped();
    std::fill_n(allocation->data, bytes, unwritten_byte);
    allocation->written.unmark(0, bytes);
  } else {
    allocation = memory_.allocate(bytes, MemoryKind::variable);
    if (allocation == nullptr) throw std::bad_alloc();
    allocation->name = parameter_buffer_name;
  }
  taken_[allocation->address] = {allocation, shape};
  return allocation->address;
}

const LaunchShape& ParameterBuffers::shape_of(Address buffer) const {
  const auto found = taken_.find(buffer);
  if (found != taken_.end()) return found->second.shape;
  throw CallFailure{.why = "Its arguments are not in a buffer from cudaGetParameterBuffer.",
                    .cure = "Get a new buffer for each launch."};
}

GridTask ParameterBuffers::give_back(Address buffer, const Kernel& kernel) {
  const auto taken = taken_.extract(buffer);
  if (taken) spare_.emplace(taken.mapped().allocation->bytes, taken.mapped().allocation);
  if (kernel.parameter_bytes == 0) return {};
  if (!taken || taken.mapped().allocation->bytes < kernel.parameter_bytes) {
    throw CallFailure{.why =
                          "Its arguments are not in a large enough buffer from "
                          "cudaGetParameterBuffer.",
                      .cure =
                          "Get a new buffer for each launch, with room for each argument at a "
                          "multiple of its alignment."};
  }
  const Allocation& allocation = *taken.mapped().allocation;
  GridTask task{.arguments = {allocation.data, allocation.data + kernel.parameter_bytes}};
  constexpr std::size_t word = Launch::argument_word_bytes;
  for (const auto& [offset, bytes] : kernel.struct_parameters) {
    for (std::size_t at = align_up(offset, word); at + word <= offset + bytes; at += word) {
      if (allocation.written.count(at, word) == 0) task.unset_argument_words.push_back(at);
    }
  }
  return task;
}

}  // namespace course::sim
