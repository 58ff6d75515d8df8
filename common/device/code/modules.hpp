/// \file
/// The driver API's modules: libraries that are loaded at once, and belong to one context.
#pragma once

#include "device/code/libraries.hpp"

#include <map>

namespace course::device {

class Modules {
 public:
  Modules(Libraries& libraries, Buffers& buffers, const Settings& settings)
      : libraries_(libraries), buffers_(buffers), settings_(settings) {}

  /// Takes over a library that has just been added. Throws Failure if it cannot be loaded.
  ModuleHandle load(LibraryHandle added, ContextHandle context);
  /// A handle for a library's code as a module, which cannot be unloaded by itself.
  ModuleHandle module_of(Library& library);
  Library& operator[](ModuleHandle handle);

  /// These free the module's variables, so no queued work may use them.
  void unload(ModuleHandle handle, const CallSite& site);
  /// With a null context, those of every context.
  void unload_all_of(ContextHandle context, const CallSite& site);
  /// The same for a library that belongs to no context.
  void unload_library(LibraryHandle handle, const CallSite& site);

 private:
  void require_readable_ptx(const Library& library) const;

  Libraries& libraries_;
  Buffers& buffers_;
  const Settings& settings_;
  Handles<ModuleHandle, Library*> handles_{"module", Error::invalid_resource_handle};
  std::map<Library*, ModuleHandle> modules_;
};

}  // namespace course::device
