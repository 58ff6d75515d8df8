// The names and texts of errors, and the end of a run that calls what is not simulated.
#include "driver/api/call.hpp"
#include "driver/api/symbols.hpp"
#include "driver/scope.hpp"

#include <dlfcn.h>

#include <algorithm>

using namespace course::device;
using namespace course::driver;

namespace {

struct ErrorText {
  int code;
  const char* name;
  const char* text;
};

constexpr ErrorText error_names[] = {
#include "driver_errors.inc"
};

// The driver's texts are the runtime's, but for errors that the runtime lacks.
constexpr ErrorText error_texts[] = {
    {202, "", "context already current"},
    {916, "", "an error happened during the key rotation sequence"},
#include "cudart_errors.inc"
};

CUresult store_answer(const char** place, const char* answer) {
  store_if_wanted(place, answer);
  return place != nullptr && answer != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

[[noreturn]] void end_run(const std::string& what) {
  the_device().lock.lock();
  the_device().report.end_unsupported(what);
}

bool is_in_compiler(const void* code) {
  Dl_info file{};
  if (dladdr(code, &file) == 0) return false;
  const std::string_view path = file.dli_fname;
  return path.find("libnvrtc.") != path.npos || path.find("libnvJitLink.") != path.npos;
}

}  // namespace

void course::driver::end_at_function(const char* symbol) {
  const std::string call = symbol + at(CallSite::here().location());
  if (const auto feature = feature_of(symbol)) end_run(std::string(*feature) + " (" + call + ")");
  const std::string newer = symbol + std::string("_v2");
  if (exported_function(newer) == nullptr) end_run(call);
  end_run(call + ", an old form of the function. Call " + newer + ", as cuda.h does");
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  const auto* found = std::ranges::find(error_names, error, &ErrorText::code);
  return store_answer(name, found != std::end(error_names) ? found->name : nullptr);
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  if (const CUresult known = cuGetErrorName(error, text)) return known;
  const auto* found = std::ranges::find(error_texts, error, &ErrorText::code);
  return found != std::end(error_texts) ? store_answer(text, found->text) : CUDA_SUCCESS;
}

CUresult cuGetExportTable(const void** table, const CUuuid*) {
  // NVRTC and nvJitLink ask for the driver's cache of compiled code, and do without.
  if (is_in_compiler(__builtin_return_address(0))) {
    store_if_wanted(table, nullptr);
    return CUDA_ERROR_NOT_SUPPORTED;
  }
  end_run(
      "the driver's private interfaces (cuGetExportTable), which a statically linked CUDA runtime "
      "and NVIDIA's closed libraries use. Build your own code again with nvcc -cudart shared. In "
      "Python, use NumPy or PyTorch's CPU tensors with cuda.bindings.driver and .nvrtc, in place "
      "of CuPy, a CUDA build of PyTorch or cuda.bindings.runtime");
}
