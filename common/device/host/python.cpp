#include "device/host/python.hpp"

#include "support/text.hpp"

#include <memory>

// CPython's C API, from 3.9 on. These are null in a program without it.
extern "C" {
struct PyObject;
[[gnu::weak]] int Py_IsInitialized();
[[gnu::weak]] void Py_DecRef(PyObject*);
[[gnu::weak]] void* PyGILState_GetThisThreadState();
[[gnu::weak]] int PyGILState_Ensure();
[[gnu::weak]] void PyGILState_Release(int);
[[gnu::weak]] PyObject* PyThreadState_GetFrame(void*);
[[gnu::weak]] PyObject* PyFrame_GetBack(PyObject*);
[[gnu::weak]] PyObject* PyFrame_GetCode(PyObject*);
[[gnu::weak]] int PyFrame_GetLineNumber(PyObject*);
[[gnu::weak]] PyObject* PyObject_GetAttrString(PyObject*, const char*);
[[gnu::weak]] PyObject* PyUnicode_EncodeFSDefault(PyObject*);
[[gnu::weak]] char* PyBytes_AsString(PyObject*);
}

namespace course::device::python {
namespace {

struct DropReference {
  void operator()(PyObject* object) const { Py_DecRef(object); }
};
using Reference = std::unique_ptr<PyObject, DropReference>;

std::string file_of(PyObject* frame) {
  const Reference code(PyFrame_GetCode(frame));
  const Reference name(PyObject_GetAttrString(code.get(), "co_filename"));
  const Reference bytes(name ? PyUnicode_EncodeFSDefault(name.get()) : nullptr);
  return bytes ? PyBytes_AsString(bytes.get()) : "";
}

/// Not a module of Python's own or of a package, nor text that was given to `exec`.
bool is_users_script(const std::string& file) {
  for (const char* folder : {"/lib/python3", "/lib64/python3", "-packages/"}) {
    if (support::contains(file, folder)) return false;
  }
  return file.ends_with(".py") || file.starts_with('/');
}

}  // namespace

bool is_in_process() { return Py_IsInitialized != nullptr; }

std::optional<model::Location> script_line() {
  if (PyFrame_GetBack == nullptr || Py_IsInitialized() == 0) return std::nullopt;
  void* const thread = PyGILState_GetThisThreadState();
  if (thread == nullptr) return std::nullopt;

  std::optional<model::Location> line;
  const int lock = PyGILState_Ensure();
  for (Reference frame(PyThreadState_GetFrame(thread)); frame && !line;
       frame.reset(PyFrame_GetBack(frame.get()))) {
    std::string file = file_of(frame.get());
    if (is_users_script(file)) line = {std::move(file), PyFrame_GetLineNumber(frame.get())};
  }
  PyGILState_Release(lock);
  return line;
}

}  // namespace course::device::python
