#include "driver/api/kernels.hpp"

#include "device/host/pageable.hpp"
#include "driver/api/call.hpp"

namespace course::driver {

using namespace device;

Function& function_or_kernel(CUfunction handle) {
  Libraries& known = the_device().libraries;
  if (!known.knows(handle)) {
    fail_as_after_effect(Error::invalid_resource_handle,
                         handle == nullptr ? "The function is null." : "That is not a CUfunction.",
                         "Get one from cuModuleGetFunction, and check that the call succeeds.");
  }
  Function& function = known.function(handle);
  if (handle == function.host_function) {
    fail(Error::invalid_resource_handle, "That is the kernel's name in host code.",
         "Get its CUfunction from cudaGetFuncBySymbol.");
  }
  return function;
}

Function& function_of(CUfunction handle) {
  Function& function = function_or_kernel(handle);
  if (handle == function.handle()) return function;
  fail(Error::invalid_resource_handle, "That is a CUkernel, and this call takes a CUfunction.",
       "Get one from cuKernelGetFunction.");
}

Function& function_of(CUkernel handle) {
  Function& function = function_or_kernel(reinterpret_cast<CUfunction>(handle));
  require(static_cast<void*>(handle) == &function,
          "That is a CUfunction, and this call takes a CUkernel.", Error::invalid_resource_handle);
  return function;
}

LaunchRequest launch_request(CUfunction function, sim::Dim3 grid, sim::Dim3 block,
                             unsigned shared_bytes, void** arguments, void** extra) {
  this_call().writes_data = true;
  LaunchRequest request{&function_or_kernel(function), grid, block, shared_bytes, arguments};
  const std::byte* buffer = nullptr;
  const std::size_t* bytes = nullptr;
  for (; extra != nullptr && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = static_cast<const std::byte*>(extra[1]);
    } else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) {
      bytes = static_cast<const std::size_t*>(extra[1]);
    } else {
      fail(Error::invalid_value, "`extra` has an entry that is no CU_LAUNCH_PARAM_ name.",
           "End the list with CU_LAUNCH_PARAM_END. A list of the arguments' addresses goes in the "
           "parameter before it.");
    }
  }
  if (buffer == nullptr) return request;
  require(arguments == nullptr, "The arguments are given twice: in kernelParams and in `extra`.");
  std::size_t size = 0;
  if (!read_if_readable(address_of(bytes), &size, sizeof size)) {
    fail(Error::invalid_value, "`extra` does not give the size of the buffer.",
         "After CU_LAUNCH_PARAM_BUFFER_SIZE, put the address of a size_t.");
  }
  request.packed_arguments.emplace(buffer, size);
  return request;
}

}  // namespace course::driver
