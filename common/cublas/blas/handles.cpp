// Handles, their settings, and what the library says about itself.
#include "cublas/calls/call.hpp"
#include "cublas/calls/context.hpp"

using namespace course::cublas;
using course::device::pointee;
using course::device::require;

namespace {

template <class Value>
cublasStatus_t get_setting(const char* symbol, cublasHandle_t handle, Value Context::* setting,
                           Value* to) {
  return api(symbol, [&] {
    const Context& context = context_of(handle);
    pointee(to) = context.*setting;
  });
}

/// `why_invalid` is null for a valid value.
template <class Value>
cublasStatus_t change_setting(const char* symbol, cublasHandle_t handle, Value Context::* setting,
                              Value value, const char* why_invalid) {
  return api(symbol, [&] {
    Context& context = context_of(handle);
    require(why_invalid == nullptr, why_invalid);
    context.*setting = value;
  });
}

}  // namespace

extern "C" {

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  return api(
      __func__,
      [&] { *handle = static_cast<cublasHandle_t>(create_context(handle, "cublasDestroy")); },
      CallKind::create);
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  return api(__func__, [&] { destroy_context(handle); });
}

const char* cublasGetStatusName(cublasStatus_t status) { return status_name(status); }
const char* cublasGetStatusString(cublasStatus_t status) { return status_text(status); }
std::size_t cublasGetCudartVersion() { return runtime_version(); }

cublasStatus_t cublasGetVersion_v2(cublasHandle_t, int* version) {
  return api(__func__, [&] { pointee(version) = library_version(); });
}

cublasStatus_t cublasGetProperty(libraryPropertyType property, int* value) {
  return api(__func__, [&] { pointee(value) = library_property(property); });
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  return api(__func__, [&] {
    Context& context = context_of(handle);
    context.stream = stream;
    context.workspace = nullptr;  // it goes back to cuBLAS's own
  });
}

cublasStatus_t cublasGetStream_v2(cublasHandle_t handle, cudaStream_t* stream) {
  return get_setting(__func__, handle, &Context::stream, stream);
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, std::size_t bytes) {
  return api(__func__, [&] {
    Context& context = context_of(handle);
    context.workspace = workspace;
    context.workspace_bytes = bytes;
  });
}

cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode) {
  return change_setting(
      __func__, handle, &Context::pointer_mode, mode,
      mode <= CUBLAS_POINTER_MODE_DEVICE ? nullptr : "That is not a pointer mode.");
}

cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t* mode) {
  return get_setting(__func__, handle, &Context::pointer_mode, mode);
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  const bool is_valid = mode < 2 * CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
  return change_setting(__func__, handle, &Context::math_mode, mode,
                        is_valid ? nullptr : "That is not a math mode. A compute type is none.");
}

cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  return get_setting(__func__, handle, &Context::math_mode, mode);
}

cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode) {
  return change_setting(__func__, handle, &Context::atomics_mode, mode,
                        mode <= CUBLAS_ATOMICS_ALLOWED ? nullptr : "That is not an atomics mode.");
}

cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t* mode) {
  return get_setting(__func__, handle, &Context::atomics_mode, mode);
}

cublasStatus_t cublasSetSmCountTarget(cublasHandle_t handle, int count) {
  const bool is_valid = count >= 0 && count <= gpu_multiprocessors();
  return change_setting(__func__, handle, &Context::multiprocessors, count,
                        is_valid ? nullptr : "The GPU does not have that number of SMs.");
}

cublasStatus_t cublasGetSmCountTarget(cublasHandle_t handle, int* count) {
  return get_setting(__func__, handle, &Context::multiprocessors, count);
}

}  // extern "C"
