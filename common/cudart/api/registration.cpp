// What nvcc's generated code calls at start-up.
#include "cudart/core/runtime.hpp"

using namespace course;
using namespace course::cudart;

namespace {

Module& registered_module(void** handle) { return *reinterpret_cast<Module*>(handle); }

/// Loads a module where the real runtime would say nothing of a failure until its first use.
void load_if_possible(Module& module) {
  try {
    runtime().modules.load(module);
  } catch (const Failure&) {
    return;
  }
}

}  // namespace

extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  Module* module = nullptr;
  with_runtime([&] {
    module = &runtime().modules.add();
    module->wrapper = wrapper;
  });
  return reinterpret_cast<void**>(module);
}

void __cudaRegisterFatBinaryEnd(void**) {}

// Queued launches and static destructors may still need the module. After a dlclose, whatever is
// registered at the same addresses takes its place.
void __cudaUnregisterFatBinary(void**) {}

void __cudaRegisterFunction(void** handle, const char* host_function, char*, const char* symbol,
                            int, uint3*, uint3*, dim3*, dim3*, int*) {
  with_runtime(
      [&] { runtime().modules.add_function(registered_module(handle), symbol, host_function); });
}

void __cudaRegisterVar(void** handle, char* host_variable, char*, const char* symbol, int,
                       size_t bytes, int, int) {
  with_runtime([&] {
    runtime().modules.add_variable(host_variable, {&registered_module(handle), symbol, bytes});
  });
}

void __cudaRegisterManagedVar(void** handle, void** host_pointer, char*, const char* symbol, int,
                              size_t bytes, int, int) {
  with_runtime([&] {
    *host_pointer =
        runtime().modules.managed_variable(registered_module(handle), symbol, bytes).data;
  });
}

// Called before host code first touches a managed variable, which must then have its first value.
char __cudaInitModule(void** handle) {
  with_runtime([&] { load_if_possible(registered_module(handle)); });
  return 1;
}

// A kernel's host function names it just as well as any handle would.
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* host_function) {
  *kernel = static_cast<cudaKernel_t>(const_cast<void*>(host_function));
  return cudaSuccess;
}

}  // extern "C"
