// Times every kernel of a program on a real GPU, without changing the program. `course` compiles
// this against CUPTI, NVIDIA's tracing library, and the driver loads it by CUDA_INJECTION64_PATH.
// It appends a line for each launch to the file that COURSE_KERNEL_TIMES names: the nanoseconds,
// the grid, the block and the kernel's symbol.
#include <cupti_activity.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace {

constexpr std::size_t buffer_bytes = 1 << 20;

void give_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *buffer = new std::uint8_t[buffer_bytes];
  *bytes = buffer_bytes;
  *most_records = 0;
}

void take_buffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t used) {
  std::ostringstream lines;
  CUpti_Activity* record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) {
    if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) continue;
    // Later versions of this record only add members at its end.
    const auto& kernel = *reinterpret_cast<const CUpti_ActivityKernel9*>(record);
    if (kernel.start == 0 || kernel.end <= kernel.start) continue;  // It has not run to its end.
    lines << kernel.end - kernel.start << ' ' << kernel.gridX << ' ' << kernel.gridY << ' '
          << kernel.gridZ << ' ' << kernel.blockX << ' ' << kernel.blockY << ' ' << kernel.blockZ
          << ' ' << kernel.name << '\n';
  }
  delete[] buffer;
  std::ofstream(std::getenv("COURSE_KERNEL_TIMES"), std::ios::app) << lines.str();
}

}  // namespace

extern "C" int InitializeInjection() {
  std::atexit([] { cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED); });
  return cuptiActivityRegisterCallbacks(give_buffer, take_buffer) == CUPTI_SUCCESS &&
         cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS;
}
