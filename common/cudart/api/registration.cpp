// What nvcc's generated code calls at start-up.
#include "cudart/api/call.hpp"

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

Library& registered_library(void** handle) { return *reinterpret_cast<Library*>(handle); }

}  // namespace

extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  Library* library = nullptr;
  the_device().enter([&] { library = &the_device().libraries.add_embedded(wrapper); });
  return reinterpret_cast<void**>(library);
}

void __cudaRegisterFatBinaryEnd(void**) {}

// Queued launches and static destructors may still need the library. After a dlclose, whatever is
// registered at the same addresses takes its place.
void __cudaUnregisterFatBinary(void**) {}

void __cudaRegisterFunction(void** handle, const char* host_function, char*, const char* symbol,
                            int, uint3*, uint3*, dim3*, dim3*, int*) {
  the_device().enter([&] {
    the_device().libraries.add_function(registered_library(handle), symbol, host_function);
  });
}

void __cudaRegisterVar(void** handle, char* host_variable, char*, const char* symbol, int,
                       size_t bytes, int, int) {
  the_device().enter([&] {
    the_device().libraries.add_variable(host_variable,
                                        {&registered_library(handle), symbol, bytes});
  });
}

void __cudaRegisterManagedVar(void** handle, void** host_pointer, char*, const char* symbol, int,
                              size_t bytes, int, int) {
  the_device().enter([&] {
    *host_pointer =
        the_device().libraries.managed_variable(registered_library(handle), symbol, bytes).data;
  });
}

// Called before host code first touches a managed variable, which must then have its first value.
char __cudaInitModule(void** handle) {
  the_device().enter([&] { the_device().libraries.load_if_possible(registered_library(handle)); });
  return 1;
}

// A kernel's host function names it just as well as any handle would.
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* host_function) {
  *kernel = static_cast<cudaKernel_t>(const_cast<void*>(host_function));
  return cudaSuccess;
}

}  // extern "C"
