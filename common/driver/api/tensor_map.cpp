// Tensor maps. tests/driver/tensor_maps has a GPU's answers for each side of these rules.
#include "sim/tensor_map.hpp"
#include "driver/api/call.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <span>

using namespace course;
using namespace course::device;
using namespace course::driver;

namespace {

using sim::TensorMap;

[[noreturn]] void refuse_map(std::string why, std::string cure = {}) {
  fail(Error::invalid_value, std::move(why), std::move(cure));
}

void require_tensor_maps() {
  const binary::Architecture gpu = the_device().settings.gpu->architecture;
  if (gpu.number >= 90) return;
  fail(Error::not_supported,
       fmt::format("Tensor maps need compute capability 9.0, and this GPU has {}.",
                   gpu.capability()),
       "Choose a GPU that has them, as with --gpu sm_90.");
}

sim::TensorElement element_of(unsigned type) {
  using enum sim::TensorElement;
  constexpr std::array elements{u8,  u16, u32,  s32,     u64,  s64,     f16,
                                f32, f64, bf16, f32_ftz, tf32, tf32_ftz};
  constexpr unsigned packed_types = 3;
  if (type < elements.size()) return elements[type];
  if (type >= elements.size() + packed_types) refuse_map("The type is not a CUtensorMapDataType.");
  if (the_device().settings.gpu->architecture.number >= 100)
    unsupported("tensor maps of packed elements");
  refuse_map("Packed elements need compute capability 10.0.");
}

std::uint32_t swizzle_of(unsigned swizzle) {
  constexpr unsigned last_with_atoms = 6;
  if (swizzle <= CU_TENSOR_MAP_SWIZZLE_128B) return swizzle;
  if (swizzle > last_with_atoms) refuse_map("The swizzle is not a CUtensorMapSwizzle.");
  if (the_device().settings.gpu->architecture.number >= 100)
    unsupported("swizzles of more than 16 bytes at a time");
  refuse_map("The swizzles with ATOM in their names need compute capability 10.0.");
}

unsigned alignment_in_global(const TensorMap& map) { return map.interleave == 2 ? 32 : 16; }

void set_address(TensorMap& map, const void* pointer) {
  map.address = reinterpret_cast<sim::Address>(pointer);
  if (map.address % alignment_in_global(map) != 0) {
    refuse_map(fmt::format("The tensor's address is {} past a multiple of {}.",
                           map.address % alignment_in_global(map), alignment_in_global(map)),
               "Describe the whole buffer, and reach its part through the coordinates of a copy.");
  }
  if (map.address >> 57 != 0) refuse_map("The tensor's address is not one that a GPU can have.");
}

void set_sizes(TensorMap& map, std::span<const cuuint64_t> sizes) {
  for (unsigned dimension = 0; dimension < sizes.size(); ++dimension) {
    if (sizes[dimension] == 0 || sizes[dimension] > std::uint64_t{1} << 32) {
      refuse_map(fmt::format("globalDim[{}] is {}, and must be from 1 to 2^32.", dimension,
                             sizes[dimension]));
    }
    map.sizes[dimension] = static_cast<std::uint32_t>(sizes[dimension]);
  }
}

void set_strides(TensorMap& map, std::span<const cuuint64_t> strides) {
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

void set_counts(TensorMap::PerDimension& counts, std::span<const cuuint32_t> given,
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

CUtensorMap& aligned_map(CUtensorMap* pointer) {
  require(reinterpret_cast<std::uintptr_t>(pointer) % TensorMap::alignment == 0,
          "The CUtensorMap is at an address that is not a multiple of 64.");
  return pointee(pointer);
}

}  // namespace

CUresult cuTensorMapEncodeTiled(CUtensorMap* result, CUtensorMapDataType type, cuuint32_t rank,
                                void* address, const cuuint64_t* sizes, const cuuint64_t* strides,
                                const cuuint32_t* box, const cuuint32_t* steps,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  return api(__func__, [&] {
    require_tensor_maps();
    CUtensorMap& encoded = aligned_map(result);
    if (rank == 0 || rank > TensorMap::max_rank)
      refuse_map(fmt::format("The rank is {}, and a tensor has from 1 to 5 dimensions.", rank));
    TensorMap map{.last_dimension = rank - 1,
                  .element = element_of(type),
                  .interleave = interleave,
                  .swizzle = swizzle_of(swizzle),
                  .fills_with_nan = fill};
    require(map.interleave <= 2, "The interleave is not a CUtensorMapInterleave.");
    require(map.interleave == 0 || rank >= 3, "An interleaved tensor has at least 3 dimensions.");
    require(unsigned(promotion) <= CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
            "The L2 promotion is not a CUtensorMapL2promotion.");
    require(map.fills_with_nan <= 1, "The fill is not a CUtensorMapFloatOOBfill.");
    require(map.fills_with_nan == 0 || is_float(map.element),
            "Only a tensor of floating-point elements can be filled with NaN.");
    set_address(map, address);
    set_sizes(map, {&pointee(sizes), rank});
    set_strides(map, {&pointee(strides), rank - 1});
    set_counts(map.box, {&pointee(box), rank}, "boxDim", TensorMap::max_box);
    set_counts(map.steps, {&pointee(steps), rank}, "elementStrides", TensorMap::max_step);
    check_box(map);
    std::memcpy(&encoded, &map, sizeof map);
  });
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* encoded, void* address) {
  return api(__func__, [&] {
    require_tensor_maps();
    auto map = std::bit_cast<TensorMap>(aligned_map(encoded));
    set_address(map, address);
    std::memcpy(encoded, &map, sizeof map);
  });
}
