// The device runtime's heap, errors and queries. The answers are those of an H100.

#include <fmt/format.h>

#include "sim/children/runtime_call.hpp"
#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

/// A question that gets no for an answer.
[[noreturn]] void answer_no(RuntimeError code, std::string why) {
  throw CallFailure{.code = code, .why = std::move(why), .is_expected = true};
}

std::uint64_t allocate(RuntimeCall& call) {
  const std::size_t bytes = call.argument(1);
  if (bytes == 0) answer_no(RuntimeError::invalid_value, "The size is 0.");
  const Address block = call.allocate(bytes);
  if (block == 0) {
    throw CallFailure{.code = RuntimeError::memory_allocation,
                      .why = fmt::format("The heap has no room for {} more bytes.", bytes),
                      .cure =
                          "Ask for a larger one before the first launch, with "
                          "cudaDeviceSetLimit(cudaLimitMallocHeapSize, bytes).",
                      .is_expected = true};
  }
  call.give(0, block);
  return 0;
}

std::uint64_t deallocate(RuntimeCall& call) {
  const Allocation* block = call.warp.core.grid.memory.find(call.argument(0));
  call.free(call.argument(0));
  if (block != nullptr && block->kind != MemoryKind::heap) throw Abort{Fault::illegal_address};
  return 0;
}

template <bool Clears>
std::uint64_t last_error(RuntimeCall& call) {
  return static_cast<std::uint64_t>(
      call.family.grid().failed_calls.ask_for_last_error(call.caller(), Clears));
}

template <const char* (RuntimeServices::*Describe)(RuntimeError)>
std::uint64_t describe_error(RuntimeCall& call) {
  const auto error = static_cast<RuntimeError>(call.argument(0));
  return call.family.text_in_memory((call.family.services.*Describe)(error));
}

template <std::int32_t Value>
std::uint64_t give_constant(RuntimeCall& call) {
  call.give(0, Value);
  return 0;
}

std::uint64_t get_attribute(RuntimeCall& call) {
  if (call.argument(2) != 0) answer_no(RuntimeError::invalid_device, "There is only device 0.");
  const std::optional<int> value = call.family.services.attribute(call.int_argument(1));
  if (!value) answer_no(RuntimeError::invalid_value, "There is no such attribute.");
  call.give(0, *value);
  return 0;
}

std::uint64_t get_limit(RuntimeCall& call) {
  constexpr unsigned synchronization_depth = 3;
  if (call.argument(1) == synchronization_depth) {
    call.give(0, SIZE_MAX);
    answer_no(RuntimeError::unsupported_limit,
              "A kernel cannot wait for its children at any depth.");
  }
  const std::optional<std::size_t> value = call.family.services.limit(call.argument(1));
  if (!value) answer_no(RuntimeError::invalid_value, "There is no such limit.");
  call.give(0, *value);
  return 0;
}

std::uint64_t get_cache_config(RuntimeCall& call) {
  call.give(0, call.family.services.cache_config());
  return 0;
}

std::uint64_t get_kernel_attributes(RuntimeCall& call) {
  using Words = std::array<std::uint64_t, sizeof(KernelAttributes) / 8>;
  Address to = call.argument(0);
  for (const std::uint64_t word :
       std::bit_cast<Words>(call.family.services.attributes_of(call.kernel(1)))) {
    call.store(to, word, sizeof word);
    to += sizeof word;
  }
  return 0;
}

std::uint64_t count_active_blocks(RuntimeCall& call) {
  const std::int32_t threads = call.int_argument(2);
  if (threads <= 0) {
    call.give(0, 0);
    throw CallFailure{.why = "A block must have at least one thread."};
  }
  call.give(
      0, call.family.services.blocks_per_multiprocessor(call.kernel(1), threads, call.argument(3)));
  return 0;
}

}  // namespace

std::span<const RuntimeFunction> device_functions() {
  using enum RuntimeFunction::Trait;
  // With CUDA 13.0, the device runtime gives its version as 6.0.
  constexpr std::int32_t version = 6000, four_byte_banks = 1;
  static constexpr auto functions = std::to_array<RuntimeFunction>({
      {"Malloc", allocate, 2},
      {"Free", deallocate, 1},
      {"GetLastError", last_error<true>},
      {"PeekAtLastError", last_error<false>},
      {"GetErrorName", describe_error<&RuntimeServices::error_name>, 1},
      {"GetErrorString", describe_error<&RuntimeServices::error_text>, 1},
      {"GetDevice", give_constant<0>, 1},
      {"GetDeviceCount", give_constant<1>, 1},
      {"RuntimeGetVersion", give_constant<version>, 1},
      {"DeviceGetAttribute", get_attribute, 3},
      {"DeviceGetLimit", get_limit, 2, keeps_last_error},
      {"DeviceGetCacheConfig", get_cache_config, 1},
      {"DeviceGetSharedMemConfig", give_constant<four_byte_banks>, 1},
      {"FuncGetAttributes", get_kernel_attributes, 2},
      {"OccupancyMaxActiveBlocksPerMultiprocessor", count_active_blocks, 4, keeps_last_error},
      {"OccupancyMaxActiveBlocksPerMultiprocessorWithFlags", count_active_blocks, 5,
       keeps_last_error},
  });
  return functions;
}

}  // namespace course::sim
