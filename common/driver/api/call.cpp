#include "driver/api/call.hpp"

#include "device/calls/properties.hpp"

namespace course::driver {
namespace {

using device::Error;

const char* ask_about(CUresult (*question)(CUresult, const char**), Error error) {
  const char* answer = nullptr;
  question(result_of(error), &answer);
  return answer != nullptr ? answer : "an unknown error";
}

constexpr device::Api driver_api{
    .error_name = [](Error error) { return ask_about(cuGetErrorName, error); },
    .error_text = [](Error error) { return ask_about(cuGetErrorString, error); },
    .device_attribute = device::find_device_attribute,
    .is_driver = true};

}  // namespace

bool& per_thread_flag() {
  static constinit thread_local bool flag = false;
  return flag;
}

CUresult result_of(Error error) {
  switch (error) {
    case Error::invalid_configuration:
    case Error::invalid_pitch_value:
    case Error::invalid_memcpy_direction:
      return CUDA_ERROR_INVALID_VALUE;
    case Error::invalid_device_function:
      return CUDA_ERROR_INVALID_HANDLE;
    default:
      return CUresult(error);
  }
}

CUresult api(std::string_view name, device::FunctionRef body, device::Needs needs) {
  device::ApiCall call(the_device(), driver_api, name.substr(0, name.find("_v")),
                       device::CallSite::here());
  call.per_thread_default_stream = per_thread_flag();
  call.run(needs, body);
  return result_of(call.result);
}

}  // namespace course::driver
