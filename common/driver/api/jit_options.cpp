#include "driver/api/jit_options.hpp"

#include "device/base/failure.hpp"

#include <cstdint>

namespace course::driver {

JitOptions::JitOptions(unsigned count, const CUjit_option* options, void** values) {
  device::require(count == 0 || (options != nullptr && values != nullptr),
                  "The list of options, or of their values, is null.");
  for (unsigned i = 0; i < count; ++i) {
    // A number takes the place of the pointer, whose upper half the program may leave unset.
    const auto number = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(values[i]));
    switch (options[i]) {
      case CU_JIT_INFO_LOG_BUFFER:
        info_.buffer = static_cast<char*>(values[i]);
        break;
      case CU_JIT_ERROR_LOG_BUFFER:
        errors_.buffer = static_cast<char*>(values[i]);
        break;
      case CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES:
        info_ = {info_.buffer, number, values + i};
        break;
      case CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES:
        errors_ = {errors_.buffer, number, values + i};
        break;
      case CU_JIT_WALL_TIME:
        values[i] = nullptr;  // 0 ms
        break;
      case CU_JIT_MAX_REGISTERS:
        if (number != 0) for_ptxas += " --maxrregcount=" + std::to_string(number);
        break;
      case CU_JIT_GLOBAL_SYMBOL_COUNT:
      case CU_JIT_LTO:
      case CU_JIT_MAX_THREADS_PER_BLOCK:
        if (number == 0) break;
        device::unsupported(
            "the JIT options for host symbols, link-time optimization and the size of blocks");
      default:
        device::require(unsigned(options[i]) < CU_JIT_NUM_OPTIONS, "That is not a CUjit_option.");
    }
  }
}

void JitOptions::Log::write(std::string_view text) const {
  if (buffer == nullptr || room == 0) return;
  const std::size_t length = text.copy(buffer, room - 1);
  buffer[length] = '\0';
  *size = reinterpret_cast<void*>(length);
}

void JitOptions::with_logs(device::FunctionRef step) const {
  info_.write("");
  errors_.write("");
  try {
    step();
  } catch (const device::Failure& failure) {
    errors_.write(failure.why);
    throw;
  }
}

}  // namespace course::driver
