#include "device/base/tool.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace course::device {

Tool& load_tool(const std::string& library) {
  void* const handle = dlopen(library.c_str(), RTLD_NOW);
  void* const make = handle != nullptr ? dlsym(handle, "course_make_tool") : nullptr;
  if (make == nullptr) throw std::runtime_error(dlerror());
  return *reinterpret_cast<decltype(&course_make_tool)>(make)();
}

}  // namespace course::device
