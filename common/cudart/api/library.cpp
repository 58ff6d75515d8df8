// Libraries of device code, loaded at run time.
#include "cudart/api/call.hpp"
#include "device/calls/functions.hpp"

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

void find_library_variable(void** address, size_t* bytes, cudaLibrary_t library, const char* name) {
  describe_variable(this_call(), the_device().libraries[library], name, address, bytes);
}

}  // namespace

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* code, cudaJitOption*, void**,
                                unsigned, cudaLibraryOption*, void**, unsigned) {
  return api(__func__, [&] {
    const char* const start = &pointee(static_cast<const char*>(code));
    pointee(library) = the_device().libraries.add_from_memory(start);
  });
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t* library, const char* file, cudaJitOption*,
                                    void**, unsigned, cudaLibraryOption*, void**, unsigned) {
  return api(__func__,
             [&] { pointee(library) = the_device().libraries.add_from_file(&pointee(file)); });
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  return api(__func__, [&] { the_device().libraries.remove(library); });
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* name) {
  return api(__func__, [&] {
    pointee(kernel) =
        reinterpret_cast<cudaKernel_t>(&kernel_named(the_device().libraries[library], name));
  });
}

cudaError_t cudaLibraryGetKernelCount(unsigned* count, cudaLibrary_t library) {
  return api(__func__, [&] { pointee(count) = the_device().libraries[library].functions.size(); });
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t* kernels, unsigned count,
                                        cudaLibrary_t library) {
  return api(__func__, [&] {
    for (Function& function : the_device().libraries[library].functions) {
      if (count-- == 0) break;
      pointee(kernels++) = reinterpret_cast<cudaKernel_t>(&function);
    }
  });
}

cudaError_t cudaLibraryGetGlobal(void** address, size_t* bytes, cudaLibrary_t library,
                                 const char* name) {
  return api(__func__, [&] { find_library_variable(address, bytes, library, name); });
}

cudaError_t cudaLibraryGetManaged(void** address, size_t* bytes, cudaLibrary_t library,
                                  const char* name) {
  return api(__func__, [&] { find_library_variable(address, bytes, library, name); });
}
