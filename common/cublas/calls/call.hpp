/// \file
/// How a function of cuBLAS or cuBLASLt becomes a call of the device.
#pragma once

#include "cublas/abi.hpp"
#include "device/base/failure.hpp"
#include "device/base/function_ref.hpp"

#include <string>
#include <string_view>

namespace course::cublas {

/// cuBLAS has few statuses, and which one stands for an error of the device's depends on the call.
enum class CallKind { plain, create, copy };

/// The error for a handle that is null or destroyed. The runtime calls it an initialization error.
inline constexpr auto not_initialized = device::Error{3};

/// Runs the body of the API function `symbol`, and returns its status.
cublasStatus_t api(std::string_view symbol, device::FunctionRef body,
                   CallKind kind = CallKind::plain);
/// Ends the run with exit code 3.
[[noreturn]] void end_at_function(const char* symbol);

const char* status_name(cublasStatus_t status);
const char* status_text(cublasStatus_t status);
/// Of the cuBLAS that comes with the toolkit: 130100 for 13.1.0.
int library_version();
int library_property(libraryPropertyType property);
std::size_t runtime_version();

// The rest are for the body of a call.

[[noreturn]] void fail_as_invalid(std::string why, std::string cure = {});
[[noreturn]] void fail_as_not_supported(std::string why, std::string cure = {});
/// For what is probably not meant, though cuBLAS lets it pass. The message follows the call's name.
void note_misuse(const std::string& message, std::string detail, std::string cure);
/// Reports a mistake in this call, and ends the run where NVIDIA's library would crash.
void report_mistake(sim::Finding finding, bool is_fatal);
/// As in the program's source: "cublasSgemm".
std::string_view call_name();

/// Whether only the GPU can use this address.
bool is_device_memory(const void* pointer);
/// Of the simulated GPU: 86 for compute capability 8.6.
int gpu_architecture();
int gpu_multiprocessors();

}  // namespace course::cublas
