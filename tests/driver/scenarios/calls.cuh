// Mistakes that only the driver API allows, and what it does not simulate.
#pragma once

#include <dlfcn.h>

#include "session.cuh"

MISTAKE(driver_is_not_started, "api-error", "Call cuInit(0)") {
  CUdevice device = 0;
  cuDeviceGet(&device, 0);  // here
  new_context();
}

NOTE(kernel_is_asked_for_by_its_plain_name, "api-error", "_Z7mangledPi") {
  Session s;
  cuModuleGetFunction(&s.fill, s.module, "mangled");  // here
}

MISTAKE(missing_kernel_is_launched, "api-error", "CUDA_ERROR_INVALID_HANDLE") {
  Session s;
  LAUNCH(function_in(s.module, "mangled"), 1, nullptr, s.arguments, nullptr);  // here
}

MISTAKE(source_is_given_as_ptx, "api-error", "It looks like CUDA C++") {
  Session s;
  cuModuleLoadData(&s.module, "__global__ void k() {}");  // here
}

MISTAKE(image_pointer_leads_nowhere, "api-error", "leads nowhere") {
  Session s;
  cuModuleLoadData(&s.module, reinterpret_cast<void*>(s.buffer));  // here
}

MISTAKE(cubin_is_cut_short, "api-error", "CUDA_ERROR_INVALID_IMAGE") {
  Session s;
  size_t size = 0;
  char* cubin = contents("kernels.cubin", &size);
  std::memset(cubin + 64, 0x7f, size - 64);
  cuModuleLoadData(&s.module, cubin);  // here
}

MISTAKE(module_is_unloaded_before_the_launch, "api-error", "kernel fill has been unloaded") {
  Session s;
  cuModuleUnload(s.module);
  EXPECT(LAUNCH(s.fill, 1, nullptr, s.arguments, nullptr) == CUDA_ERROR_INVALID_HANDLE);  // here
}

MISTAKE(argument_is_given_by_value, "invalid-pointer", "It is a device pointer") {
  Session s;
  s.arguments[0] = reinterpret_cast<void*>(s.buffer);
  LAUNCH(s.fill, 1, nullptr, s.arguments, nullptr);  // here
}

MISTAKE(packed_arguments_are_too_few, "out-of-bounds", "2 parameters take 12") {
  Session s;
  size_t size = sizeof s.buffer;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &s.buffer, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  LAUNCH(s.fill, 1, nullptr, nullptr, extra);  // here
}

MISTAKE(packed_size_is_given_by_value, "api-error", "the address of a size_t") {
  Session s;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &s.buffer, CU_LAUNCH_PARAM_BUFFER_SIZE,
                   reinterpret_cast<void*>(12), CU_LAUNCH_PARAM_END};
  LAUNCH(s.fill, 1, nullptr, nullptr, extra);  // here
}

MISTAKE(host_function_is_launched, "api-error", "cudaGetFuncBySymbol") {
  Session s;
  LAUNCH(reinterpret_cast<CUfunction>(fill), 1, nullptr, s.arguments, nullptr);  // here
}

MISTAKE(kernel_handle_is_taken_for_a_function, "api-error", "cuKernelGetFunction") {
  Session s;
  CUlibrary library = nullptr;
  CUkernel kernel = nullptr;
  cuLibraryLoadFromFile(&library, "kernels.cubin", nullptr, nullptr, 0, nullptr, nullptr, 0);
  cuLibraryGetKernel(&kernel, library, "fill");
  cuFuncGetAttribute(&s.value, CU_FUNC_ATTRIBUTE_NUM_REGS, CUfunction(kernel));  // here
}

MISTAKE(memset_is_given_bytes_for_elements, "api-error", "counts elements") {
  Session s;
  cuMemsetD32(s.buffer, 0, Session::bytes);  // here
}

MISTAKE(block_is_too_large, "api-error", "The grid's three sizes come first") {
  Session s;
  LAUNCH(s.fill, 2048, nullptr, s.arguments, nullptr);  // here
}

// The simulator stands in front of dlsym. From the program, the next cudaFree is the simulator's,
// and from the simulator there is none.
QUIET(dlsym_still_knows_its_caller) { EXPECT(dlsym(RTLD_NEXT, "cudaFree") != nullptr); }

SPECIAL(reserves_addresses) {
  Session s;
  cuMemAddressReserve(&s.buffer, 1 << 21, 0, 0, 0);
}

SPECIAL(asks_for_a_private_table) {
  const void* table = nullptr;
  const CUuuid id = {};
  cuGetExportTable(&table, &id);
}

SPECIAL(calls_a_form_with_32_bit_sizes) {
  Session s;
  void* allocate = nullptr;
  unsigned address = 0;
  cuGetProcAddress("cuMemAlloc", &allocate, 2000, 0, nullptr);
  reinterpret_cast<CUresult (*)(unsigned*, unsigned)>(allocate)(&address, 4);
}
