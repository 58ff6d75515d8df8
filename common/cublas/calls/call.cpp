#include "cublas/calls/call.hpp"

#include "device/calls/api_call.hpp"
#include "device/process/instance.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <algorithm>

namespace course::cublas {
namespace {

using device::ApiCall;
using device::Error;

struct StatusText {
  cublasStatus_t status;
  const char *name, *text;
};

#define STATUS(name, text) {CUBLAS_STATUS_##name, "CUBLAS_STATUS_" #name, text}
constexpr StatusText status_texts[] = {
    STATUS(SUCCESS, "success"),
    STATUS(NOT_INITIALIZED, "the library was not initialized"),
    STATUS(ALLOC_FAILED, "the resource allocation failed"),
    STATUS(INVALID_VALUE, "an unsupported value or parameter was passed to the function"),
    STATUS(ARCH_MISMATCH, "the function requires an architectural feature absent from the device"),
    STATUS(MAPPING_ERROR, "an access to GPU memory space failed"),
    STATUS(EXECUTION_FAILED, "the function failed to launch on the GPU"),
    STATUS(INTERNAL_ERROR, "an internal operation failed"),
    STATUS(NOT_SUPPORTED, "the requested functionality is not supported"),
    STATUS(LICENSE_ERROR, "the license check failed"),
};
#undef STATUS

const StatusText& text_of(cublasStatus_t status) {
  static constexpr StatusText unknown{{}, "unrecognized status", "unrecognized status"};
  const auto* const found = std::ranges::find(status_texts, status, &StatusText::status);
  return found == std::end(status_texts) ? unknown : *found;
}

cublasStatus_t status_for(Error error, CallKind kind) {
  if (error == Error::none) return CUBLAS_STATUS_SUCCESS;
  if (error == Error::invalid_value) return CUBLAS_STATUS_INVALID_VALUE;
  if (error == not_initialized || kind == CallKind::create) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (kind == CallKind::copy) return CUBLAS_STATUS_MAPPING_ERROR;
  if (error == Error::not_supported) return CUBLAS_STATUS_NOT_SUPPORTED;
  if (error == Error::stream_capture_unsupported) return CUBLAS_STATUS_INTERNAL_ERROR;
  return CUBLAS_STATUS_EXECUTION_FAILED;
}

template <CallKind kind>
constexpr device::Api api_for{
    .cuda_version = CUDART_VERSION,
    .error_name = [](Error error) { return status_name(status_for(error, kind)); },
    .error_text = [](Error error) { return status_text(status_for(error, kind)); }};

}  // namespace

cublasStatus_t api(std::string_view symbol, device::FunctionRef body, CallKind kind) {
  const device::Api& through = kind == CallKind::create ? api_for<CallKind::create>
                               : kind == CallKind::copy ? api_for<CallKind::copy>
                                                        : api_for<CallKind::plain>;
  // Headers turn the name in the source into a symbol such as cublasSgemm_v2.
  ApiCall call(device::process_device(), through, symbol.substr(0, symbol.find('_')),
               device::CallSite::here());
  call.run(kind == CallKind::plain ? device::Needs::nothing : device::Needs::context, body);
  return status_for(call.result, kind);
}

void end_at_function(const char* symbol) {
  const std::string call = symbol + device::at(device::CallSite::here().location());
  device::Device& device = device::process_device();
  device.enter([&] {
    device.queue.run_ahead(false);  // a mistake in earlier work is still worth knowing
    device::unsupported(fmt::format("this part of cuBLAS ({})", call));
  });
  std::abort();
}

const char* status_name(cublasStatus_t status) { return text_of(status).name; }
const char* status_text(cublasStatus_t status) { return text_of(status).text; }

int library_version() { return CUDART_VERSION >= 13000 ? 130100 : 120901; }
std::size_t runtime_version() { return CUDART_VERSION; }

int library_property(libraryPropertyType property) {
  const int version = library_version();
  const int parts[] = {version / 10000, version / 100 % 100, version % 100};
  device::require(unsigned(property) < std::size(parts), "That is not a libraryPropertyType.");
  return parts[property];
}

void fail_as_invalid(std::string why, std::string cure) {
  device::fail(Error::invalid_value, std::move(why), std::move(cure));
}

void fail_as_not_supported(std::string why, std::string cure) {
  device::fail(Error::not_supported, std::move(why), std::move(cure));
}

void note_misuse(const std::string& message, std::string detail, std::string cure) {
  const ApiCall& call = *ApiCall::active();
  call.device.report.note({model::DiagnosticKind::api_misuse,
                           fmt::format("{} {}", call.name, message),
                           {call.site.location()},
                           std::move(detail),
                           std::move(cure)});
}

void report_mistake(sim::Finding finding, bool is_fatal) {
  ApiCall::active()->report_mistake(std::move(finding), is_fatal);
}

std::string_view call_name() { return ApiCall::active()->name; }

bool is_device_memory(const void* pointer) {
  return device::process_device().memory.is_device_address(device::address_of(pointer));
}

int gpu_architecture() { return device::process_device().settings.gpu->architecture.number; }
int gpu_multiprocessors() { return device::process_device().settings.gpu->multiprocessors; }

}  // namespace course::cublas
