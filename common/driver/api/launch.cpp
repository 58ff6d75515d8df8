// Kernel launches.
#include "device/calls/launch_attributes.hpp"
#include "driver/api/call.hpp"
#include "driver/api/kernels.hpp"

using namespace course::device;
using namespace course::driver;

namespace {

void launch(const CUlaunchConfig& config, CUfunction function, void** arguments, void** extra,
            bool cooperative = false) {
  this_call().writes_data = true;
  this_call().stream(config.hStream);
  LaunchRequest request =
      launch_request(function, {config.gridDimX, config.gridDimY, config.gridDimZ},
                     {config.blockDimX, config.blockDimY, config.blockDimZ}, config.sharedMemBytes,
                     arguments, extra);
  request.cooperative = cooperative;
  read_launch_attributes(this_call(), config.hStream, config.attrs, config.numAttrs, request);
  launch_kernel(this_call(), request, config.hStream);
}

}  // namespace

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void** extra) {
  return handle_api(__func__, [&] {
    launch({grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream}, function,
           arguments, extra);
  });
}
PER_THREAD(cuLaunchKernel, _ptsz)

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                   unsigned grid_z, unsigned block_x, unsigned block_y,
                                   unsigned block_z, unsigned shared_bytes, CUstream stream,
                                   void** arguments) {
  return handle_api(__func__, [&] {
    launch({grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream}, function,
           arguments, nullptr, true);
  });
}
PER_THREAD(cuLaunchCooperativeKernel, _ptsz)

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments,
                          void** extra) {
  return handle_api(__func__, [&] { launch(pointee(config), function, arguments, extra); });
}
PER_THREAD(cuLaunchKernelEx, _ptsz)
