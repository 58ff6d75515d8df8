// Modules and libraries of device code.
#include "device/calls/functions.hpp"
#include "driver/api/call.hpp"
#include "driver/api/jit_options.hpp"

using namespace course;
using namespace course::device;
using namespace course::driver;

namespace {

Libraries& libraries() { return the_device().libraries; }
Modules& modules() { return the_device().modules; }

/// `add` adds the code as a library, and returns its handle.
void load_module(CUmodule* module, auto add, const JitOptions& options = {0, nullptr, nullptr}) {
  CUmodule& result = pointee(module);
  options.with_logs([&] { result = modules().load(add(), the_device().contexts.entered()); });
  modules()[result].jit_options = options.for_ptxas;
}

void load_library(CUlibrary* library, auto add, const JitOptions& options) {
  CUlibrary& result = pointee(library);
  options.with_logs([&] { result = add(); });
  libraries().unloaded(result).jit_options = options.for_ptxas;
}

/// The driver lets the work that may use some code end before it unloads that.
void wait_before_unloading() {
  Device& device = the_device();
  device.streams.forbid_unsafe_call();
  device.queue.wait_for(device.queue.unwaited());
  device.watch.lift();
}

void list_kernels(Library& library, unsigned count, auto store) {
  for (Function& function : library.functions) {
    if (count-- == 0) break;
    store(function);
  }
}

}  // namespace

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  return api(__func__,
             [&] { load_module(module, [&] { return libraries().add_from_file(path); }); });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return api(__func__,
             [&] { load_module(module, [&] { return libraries().add_from_memory(image); }); });
}

CUresult cuModuleLoadFatBinary(CUmodule* module, const void* image) {
  return api(__func__,
             [&] { load_module(module, [&] { return libraries().add_from_memory(image); }); });
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count,
                            CUjit_option* options, void** values) {
  return api(__func__, [&] {
    load_module(module, [&] { return libraries().add_from_memory(image); },
                {count, options, values});
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return handle_api(__func__, [&] {
    if (modules()[module].context != nullptr) wait_before_unloading();
    modules().unload(module, this_call().site);
  });
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
  return device_api(__func__, [&] { pointee(mode) = CU_MODULE_LAZY_LOADING; });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return handle_api(__func__, [&] {
    CUfunction& result = pointee(function);
    result = kernel_named(modules()[module], name).handle();
  });
}

CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule module) {
  return handle_api(__func__, [&] { pointee(count) = modules()[module].functions.size(); });
}

CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned count, CUmodule module) {
  return handle_api(__func__, [&] {
    list_kernels(modules()[module], count,
                 [&](Function& function) { pointee(functions++) = function.handle(); });
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule module, const char* name) {
  return handle_api(__func__, [&] {
    describe_variable(this_call(), modules()[module], name, as_pointer(address), bytes);
  });
}

CUresult cuLibraryLoadData(CUlibrary* library, const void* image, CUjit_option* options,
                           void** values, unsigned count, CUlibraryOption*, void**, unsigned) {
  return device_api(__func__, [&] {
    load_library(library, [&] { return libraries().add_from_memory(image); },
                 {count, options, values});
  });
}

CUresult cuLibraryLoadFromFile(CUlibrary* library, const char* path, CUjit_option* options,
                               void** values, unsigned count, CUlibraryOption*, void**, unsigned) {
  return device_api(__func__, [&] {
    load_library(library, [&] { return libraries().add_from_file(path); },
                 {count, options, values});
  });
}

CUresult cuLibraryUnload(CUlibrary library) {
  return device_api(__func__, [&] {
    if (libraries().unloaded(library).module) wait_before_unloading();
    modules().unload_library(library, this_call().site);
  });
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name) {
  return device_api(__func__, [&] {
    CUkernel& result = pointee(kernel);
    result = reinterpret_cast<CUkernel>(&kernel_named(libraries()[library], name));
  });
}

CUresult cuLibraryGetKernelCount(unsigned* count, CUlibrary library) {
  return device_api(__func__, [&] { pointee(count) = libraries()[library].functions.size(); });
}

CUresult cuLibraryEnumerateKernels(CUkernel* kernels, unsigned count, CUlibrary library) {
  return device_api(__func__, [&] {
    list_kernels(libraries()[library], count, [&](Function& function) {
      pointee(kernels++) = reinterpret_cast<CUkernel>(&function);
    });
  });
}

CUresult cuLibraryGetModule(CUmodule* module, CUlibrary library) {
  return api(__func__, [&] { pointee(module) = modules().module_of(libraries()[library]); });
}

CUresult cuLibraryGetGlobal(CUdeviceptr* address, size_t* bytes, CUlibrary library,
                            const char* name) {
  return api(__func__, [&] {
    describe_variable(this_call(), libraries()[library], name, as_pointer(address), bytes);
  });
}

CUresult cuLibraryGetManaged(CUdeviceptr* address, size_t* bytes, CUlibrary library,
                             const char* name) {
  return handle_api(__func__, [&] {
    const sim::Allocation& variable = libraries().variable(libraries()[library], name);
    require(variable.kind == sim::MemoryKind::managed, "The variable is not __managed__.",
            Error::symbol_not_found);
    describe_variable(this_call(), libraries()[library], name, as_pointer(address), bytes);
  });
}
