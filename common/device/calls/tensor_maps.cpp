// tests/driver/tensor_maps has a GPU's answers for each side of these rules.
#include "device/calls/tensor_maps.hpp"

#include "sim/tensor_map.hpp"

#include <fmt/format.h>

#include <cstddef>
#include <cstring>
#include <span>

namespace course::device {
namespace {

using sim::TensorMap;

[[noreturn]] void refuse_map(std::string why, std::string cure = {}) {
  fail(Error::invalid_value, std::move(why), std::move(cure));
}

void require_tensor_maps(binary::Architecture gpu) {
  if (gpu.number >= 90) return;
  fail(Error::not_supported,
       fmt::format("Tensor maps need compute capability 9.0, and this GPU has {}.",
                   gpu.capability()),
       "Choose a GPU that has them, as with --device sim:sm_90.");
}

sim::TensorElement checked_element(unsigned type, binary::Architecture gpu) {
  using enum sim::TensorElement;
  constexpr std::array elements{u8,  u16, u32,  s32,     u64,  s64,     f16,
                                f32, f64, bf16, f32_ftz, tf32, tf32_ftz};
  constexpr unsigned packed_types = 3;
  if (type < elements.size()) return elements[type];
  if (type >= elements.size() + packed_types) refuse_map("The type is not a CUtensorMapDataType.");
  if (gpu.number >= 100) unsupported("tensor maps of packed elements");
  refuse_map("Packed elements need compute capability 10.0.");
}

std::uint32_t checked_swizzle(unsigned swizzle, binary::Architecture gpu) {
  constexpr unsigned last_plain = 3, last_with_atoms = 6;
  if (swizzle <= last_plain) return swizzle;
  if (swizzle > last_with_atoms) refuse_map("The swizzle is not a CUtensorMapSwizzle.");
  if (gpu.number >= 100) unsupported("swizzles of more than 16 bytes at a time");
  refuse_map("The swizzles with ATOM in their names need compute capability 10.0.");
}

unsigned alignment_in_global(const TensorMap& map) { return map.interleave == 2 ? 32 : 16; }

sim::Address checked_tensor_address(const void* pointer, unsigned alignment) {
  const auto address = reinterpret_cast<sim::Address>(pointer);
  if (address % alignment != 0) {
    refuse_map(fmt::format("The tensor's address is {} past a multiple of {}.", address % alignment,
                           alignment),
               "Describe the whole buffer, and reach its part through the coordinates of a copy.");
  }
  if (address >> 57 != 0) refuse_map("The tensor's address is not one that a GPU can have.");
  return address;
}

void set_sizes(TensorMap& map, std::span<const std::uint64_t> sizes) {
  for (unsigned dimension = 0; dimension < sizes.size(); ++dimension) {
    if (sizes[dimension] == 0 || sizes[dimension] > std::uint64_t{1} << 32) {
      refuse_map(fmt::format("globalDim[{}] is {}, and must be from 1 to 2^32.", dimension,
                             sizes[dimension]));
    }
    map.sizes[dimension] = static_cast<std::uint32_t>(sizes[dimension]);
  }
}

void set_strides(TensorMap& map, std::span<const std::uint64_t> strides) {
  for (unsigned index = 0; index < strides.size(); ++index) {
    if (strides[index] % alignment_in_global(map) != 0 || strides[index] >> 40 != 0) {
      refuse_map(fmt::format("globalStrides[{}] is {}, and must be a multiple of {} below 2^40.",
                             index, strides[index], alignment_in_global(map)),
                 "Strides count bytes, and dimension 0 has none: the first is the length of a row. "
                 "Pad the rows if need be.");
    }
    map.strides[index] = strides[index];
  }
}

void set_counts(TensorMap::PerDimension& counts, std::span<const std::uint32_t> given,
                const char* name, std::uint32_t most) {
  for (unsigned dimension = 0; dimension < given.size(); ++dimension) {
    if (given[dimension] == 0 || given[dimension] > most) {
      refuse_map(fmt::format("{}[{}] is {}, and must be from 1 to {}.", name, dimension,
                             given[dimension], most));
    }
    counts[dimension] = given[dimension];
  }
}

void check_box(const TensorMap& map) {
  const std::uint32_t row_bytes = map.box[0] * size_of(map.element);
  if (row_bytes % 16 != 0) {
    refuse_map(fmt::format("A row of the box is {} bytes, which is no multiple of 16.", row_bytes),
               "boxDim counts elements, with the innermost dimension first.");
  }
  if (map.interleave == 0 && map.swizzle != 0 && row_bytes > map.swizzle_bytes()) {
    refuse_map(fmt::format("A row of the box is {} bytes, which is more than its swizzle of {}.",
                           row_bytes, map.swizzle_bytes()),
               "Make boxDim[0] smaller, and copy a wider tile as several boxes.");
  }
  std::uint64_t bytes = size_of(map.element);
  for (unsigned dimension = 0; dimension < map.rank(); ++dimension)
    bytes *= map.box[dimension] / map.steps[dimension];
  constexpr std::uint64_t shared_memory = 228 << 10;
  if (bytes > shared_memory) {
    refuse_map(fmt::format("The box is {} bytes, and an SM has {} bytes of shared memory.", bytes,
                           shared_memory));
  }
}

}  // namespace

void encode_tensor_map(ApiCall& call, const TiledTensor& tensor, void* encoded) {
  const binary::Architecture gpu = call.device.settings.gpu->architecture;
  const unsigned rank = tensor.rank;
  require_tensor_maps(gpu);
  if (rank == 0 || rank > TensorMap::max_rank)
    refuse_map(fmt::format("The rank is {}, and a tensor has from 1 to 5 dimensions.", rank));
  TensorMap map{.last_dimension = rank - 1,
                .element = checked_element(tensor.type, gpu),
                .interleave = tensor.interleave,
                .swizzle = checked_swizzle(tensor.swizzle, gpu),
                .fills_with_nan = tensor.fill};
  require(map.interleave <= 2, "The interleave is not a CUtensorMapInterleave.");
  require(map.interleave == 0 || rank >= 3, "An interleaved tensor has at least 3 dimensions.");
  require(tensor.promotion <= 3, "The L2 promotion is not a CUtensorMapL2promotion.");
  require(map.fills_with_nan <= 1, "The fill is not a CUtensorMapFloatOOBfill.");
  require(map.fills_with_nan == 0 || is_float(map.element),
          "Only a tensor of floating-point elements can be filled with NaN.");
  require(tensor.strides != nullptr,
          "globalStrides is null. Even a tensor of one dimension, which has no strides, needs a "
          "pointer there.");
  map.address = checked_tensor_address(tensor.address, alignment_in_global(map));
  set_sizes(map, {&pointee(tensor.sizes), rank});
  set_strides(map, {tensor.strides, rank - 1});
  set_counts(map.box, {&pointee(tensor.box), rank}, "boxDim", TensorMap::max_box);
  set_counts(map.steps, {&pointee(tensor.steps), rank}, "elementStrides", TensorMap::max_step);
  check_box(map);
  std::memcpy(encoded, &map, sizeof map);
}

void replace_tensor_address(ApiCall& call, const void* address, void* encoded) {
  require_tensor_maps(call.device.settings.gpu->architecture);
  require(address != nullptr, "The tensor's address is null.");
  const sim::Address checked = checked_tensor_address(address, 16);
  std::memcpy(static_cast<std::byte*>(encoded) + offsetof(TensorMap, address), &checked,
              sizeof checked);
}

}  // namespace course::device
