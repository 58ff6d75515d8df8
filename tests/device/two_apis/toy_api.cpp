#include "toy_api.hpp"

#include "device/calls/copies.hpp"
#include "device/calls/copy_validation.hpp"
#include "device/process/instance.hpp"

using namespace course::device;

constexpr Api toy_api{.cuda_version = 12000,
                      .error_name = [](Error) { return "TOY_ERROR"; },
                      .error_text = [](Error) { return "it went wrong"; }};

int toyFill(void* to, unsigned char value, std::size_t bytes, CUstream_st* stream) {
  ApiCall call(process_device(), toy_api, __func__, CallSite::here());
  call.run(Needs::context,
           [&] { fill_async(call, fill_task(call, {to}, value, {bytes}, 1), stream); });
  return static_cast<int>(call.result);
}
