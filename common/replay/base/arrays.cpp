#include "replay/base/arrays.hpp"

#include <fmt/format.h>

#include <cstring>
#include <map>

#include "replay/base/declarations.hpp"

namespace course::replay {
namespace {

std::int64_t divide_down(std::int64_t value, std::int64_t by) {
  return (value - (value < 0 ? by - 1 : 0)) / by;
}

}  // namespace

std::int64_t Array::index_at(std::int64_t offset) const {
  return divide_down(offset - start, static_cast<std::int64_t>(ptx::size_of(type.number)));
}

std::string Array::element(std::int64_t index) const {
  if (place.space == sim::Space::local) return "a local variable";
  if (!has_own_type && place.space == sim::Space::global)
    return fmt::format("(({}*){})[{}]", cpp_name(type.number), name, index);
  const std::int64_t vector = divide_down(index, type.components);
  if (type.components == 1) return fmt::format("{}[{}]{}", name, index, owner());
  return fmt::format("{}[{}].{}{}", name, vector, "xyzw"[index - vector * type.components],
                     owner());
}

std::string Array::owner() const {
  return place.rank ? fmt::format(" of rank {}", *place.rank) : "";
}

const std::string& host_name(const sim::Allocation& buffer) {
  static std::map<const sim::Allocation*, std::string> names;
  const auto [entry, is_new] = names.try_emplace(&buffer, buffer.name);
  if (is_new && buffer.name.empty() && buffer.allocated_at)
    entry->second = pointer_set_at(buffer.allocated_at());
  return entry->second;
}

std::vector<Array> pointer_arguments(const sim::Launch& launch, const sim::Memory& memory) {
  const KernelCode& code = KernelCode::of(*launch.kernel);
  std::vector<Array> arrays;
  for (std::size_t index = 0; index < code.parameters.size(); ++index) {
    const auto [offset, bytes] = code.kernel.parameters[index];
    sim::Address pointer = 0;
    if (bytes == sizeof pointer) std::memcpy(&pointer, &launch.arguments[offset], bytes);
    sim::Allocation* const buffer = memory.find(pointer);
    if (buffer == nullptr) continue;
    const ParameterName& parameter = code.parameters[index];
    arrays.push_back({.name = parameter.name,
                      .type = parameter.pointee.value_or(ElementType{}),
                      .has_own_type = parameter.pointee.has_value(),
                      .place = {sim::Space::global, buffer, nullptr, buffer->bytes},
                      .start = static_cast<std::int64_t>(pointer - buffer->address),
                      .bytes = buffer->address + buffer->bytes - pointer,
                      .is_const = parameter.is_const});
  }
  return arrays;
}

Array Arrays::whole(const sim::Place& place) const {
  Array array{.place = place, .bytes = place.bytes};
  if (place.space == sim::Space::local) return array;
  const sim::Allocation* const buffer = place.allocation;
  array.name = buffer != nullptr ? host_name(*buffer) : place.variable->name;
  const bool is_variable = buffer == nullptr || !buffer->name.empty() || !buffer->allocated_at;
  const auto type =
      declared_type(array.name, is_variable ? code_->defined_at : buffer->allocated_at());
  // Dynamic shared memory is often declared as bytes, and used as something else.
  array.has_own_type =
      type && !(buffer == nullptr && place.variable->dynamic && type->bytes() == 1);
  if (array.has_own_type) array.type = *type;
  if (array.name.empty()) array.name = fmt::format("buffer{}", all_.size() + 1);
  return array;
}

std::uint32_t Arrays::find(const sim::Place& place, std::int64_t offset, ptx::Type accessed,
                           bool writes) {
  // Several pointers may lead into one buffer. The nearest below the address is taken.
  const auto is_there = [&](const Array& array) {
    return array.place.identity() == place.identity() && array.place.rank == place.rank;
  };
  const auto fit = [&](const Array& array) {
    return std::tuple(is_there(array), array.start <= offset, -std::abs(offset - array.start),
                      array.is_const != writes);
  };
  auto best = std::ranges::max_element(all_, {}, fit);
  if (best == all_.end() || !is_there(*best)) best = all_.insert(all_.end(), whole(place));
  if (!best->has_own_type && is_untyped(best->type.number)) best->type = {accessed};
  return best - all_.begin();
}

ptx::Type type_moved(const Opcode& opcode, std::size_t bytes) {
  return ptx::size_of(opcode.source) == bytes ? single(opcode.source) : untyped(bytes);
}

}  // namespace course::replay
