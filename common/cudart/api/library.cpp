// Libraries of device code, loaded at run time.
#include "cudart/core/runtime.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

using namespace course;
using namespace course::cudart;

namespace {

cudaLibrary_t load_library(std::string bytes) {
  std::vector<binary::Module> contents;
  std::set<std::string> symbols;
  try {
    contents = binary::modules_of(binary::parse_binary(std::move(bytes)));
    require(contents.size() == 1, "It is not one fatbin, cubin or PTX text.",
            cudaErrorInvalidKernelImage);
    for (const binary::Image& image : contents[0].fatbin.images) {
      for (std::string& symbol : image.kernels()) symbols.insert(std::move(symbol));
    }
  } catch (const binary::Error& error) {
    fail(cudaErrorInvalidKernelImage, support::capitalized(error.what()) + ".");
  }
  Module& module = runtime().modules.add();
  module.contents = std::move(contents[0]);
  for (const std::string& symbol : symbols) runtime().modules.add_function(module, symbol);
  return runtime().libraries.add(std::make_shared<Module*>(&module));
}

Module& loaded_library(cudaLibrary_t library) {
  Module& module = *runtime().libraries[library];
  runtime().modules.load(module);
  return module;
}

void find_library_variable(void** address, size_t* bytes, cudaLibrary_t library, const char* name) {
  const sim::Allocation* variable = loaded_library(library).loaded->variable(&pointee(name));
  require(variable != nullptr, "The library has no variable of that name.",
          cudaErrorSymbolNotFound);
  store_if_wanted(address, pointer_to(variable->address));
  store_if_wanted(bytes, variable->bytes);
}

}  // namespace

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* code, cudaJitOption*, void**,
                                unsigned, cudaLibraryOption*, void**, unsigned) {
  return api(__func__, [&] {
    const char* const start = &pointee(static_cast<const char*>(code));
    pointee(library) = load_library(std::string(binary::image_at(start)));
  });
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t* library, const char* file, cudaJitOption*,
                                    void**, unsigned, cudaLibraryOption*, void**, unsigned) {
  return api(__func__, [&] {
    std::string bytes;
    try {
      bytes = support::read_file(&pointee(file));
    } catch (const std::runtime_error& error) {
      fail(cudaErrorFileNotFound, support::capitalized(error.what()));
    }
    pointee(library) = load_library(std::move(bytes));
  });
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  return api(__func__, [&] {
    runtime().modules.remove(*runtime().libraries[library]);
    runtime().libraries.remove(library);
  });
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* name) {
  return api(__func__, [&] {
    std::string known;
    for (Function& function : loaded_library(library).functions) {
      if (function.symbol == &pointee(name)) {
        pointee(kernel) = reinterpret_cast<cudaKernel_t>(&function);
        return;
      }
      known += " " + function.symbol;
    }
    fail(cudaErrorSymbolNotFound, std::string("There is no ") + name + ". The library has:" + known,
         "Give the mangled name, or declare the kernel extern \"C\".");
  });
}

cudaError_t cudaLibraryGetKernelCount(unsigned* count, cudaLibrary_t library) {
  return api(__func__, [&] { pointee(count) = loaded_library(library).functions.size(); });
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t* kernels, unsigned count,
                                        cudaLibrary_t library) {
  return api(__func__, [&] {
    for (Function& function : loaded_library(library).functions) {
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
