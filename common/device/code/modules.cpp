#include "device/code/modules.hpp"

#include <fmt/format.h>

#include <vector>

namespace course::device {

void Modules::require_readable_ptx(const Library& library) const {
  const auto& images = library.contents->fatbin.images;
  if (images.size() != 1 || images[0].kind != binary::ImageKind::ptx) return;
  const binary::Image& ptx = images[0];
  if (ptx.ptx_version > binary::newest_ptx_of_driver(settings_.driver_version)) {
    fail(Error::unsupported_ptx_version, "The PTX has a newer .version than this driver reads.",
         "Update the driver, compile with an older toolkit, or load a cubin.");
  }
  const binary::Architecture& gpu = settings_.gpu->architecture;
  if (!binary::runs_on(ptx, gpu)) {
    fail(library.is_bare_ptx ? Error::invalid_ptx : Error::no_kernel_image_for_device,
         fmt::format("The PTX is for {}, which this GPU ({}) cannot run.", ptx.name(),
                     gpu.sm_name()),
         "Ask the GPU for its compute capability, and compile for that.");
  }
}

ModuleHandle Modules::load(LibraryHandle added, ContextHandle context) {
  Library& library = libraries_.unloaded(added);
  try {
    require_readable_ptx(library);
    libraries_.load(library);
  } catch (const Failure&) {
    libraries_.remove(added);
    throw;
  }
  library.context = context;
  return module_of(library);
}

ModuleHandle Modules::module_of(Library& library) {
  ModuleHandle& handle = modules_[&library];
  if (handle == nullptr) handle = handles_.add(std::make_shared<Library*>(&library));
  return handle;
}

Library& Modules::operator[](ModuleHandle handle) {
  Library& library = *handles_[handle];
  libraries_.load(library);
  return library;
}

void Modules::unload(ModuleHandle handle, const CallSite& site) {
  const Library& library = *handles_[handle];
  require(library.context != nullptr, "The module is part of a library, and goes with that.",
          Error::not_permitted);
  unload_library(library.handle, site);
}

void Modules::unload_all_of(ContextHandle context, const CallSite& site) {
  std::vector<LibraryHandle> owned;
  for (const auto& [library, handle] : modules_) {
    if (library->context != nullptr && (context == nullptr || library->context == context))
      owned.push_back(library->handle);
  }
  for (LibraryHandle handle : owned) unload_library(handle, site);
}

void Modules::unload_library(LibraryHandle handle, const CallSite& site) {
  Library& library = libraries_.unloaded(handle);
  if (const auto entry = modules_.extract(&library)) handles_.remove(entry.mapped());
  libraries_.remove(handle);
  for (const auto& [symbol, variable] : library.managed) buffers_.release_variable(*variable, site);
  library.managed.clear();
  library.module.reset();
}

}  // namespace course::device
