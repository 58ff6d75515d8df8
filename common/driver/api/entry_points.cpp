// Finds a function by its name and a CUDA version.
#include "driver/api/call.hpp"
#include "driver/api/symbols.hpp"

#include <algorithm>
#include <string>

using namespace course::device;
using namespace course::driver;

namespace {

/// One form of a function, as its type's name in cudaTypedefs.h describes it.
struct Form {
  std::string_view name;
  int since;
  std::string_view per_thread_suffix;
};

constexpr Form forms[] = {
#include "driver_forms.inc"
};

/// The forms of a function have the symbols NAME, NAME_v2 and so on, in the order of their making.
CUdriverProcAddressQueryResult find_form(std::string_view name, int version, bool per_thread,
                                         void*& function) {
  int known = 0, number = 0;
  bool has_per_thread_form = false;
  std::string_view suffix;
  for (const Form& form : forms) {
    if (form.name != name) continue;
    ++known;
    if (form.per_thread_suffix.empty()) {
      if (form.since <= version) ++number;
    } else if (per_thread) {
      has_per_thread_form = true;
      if (form.since <= version) suffix = form.per_thread_suffix;
    }
  }
  function = nullptr;
  if (known != 0 && (number == 0 || (has_per_thread_form && suffix.empty())))
    return CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
  // The one function that has no type there.
  if (known == 0 && name != "cuGetExportTable") return CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  const std::string mark = number > 1 ? "_v" + std::to_string(number) : "";
  function = exported_function(std::string(name) + mark + std::string(suffix));
  return function != nullptr ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
}

}  // namespace

// Bindings ask for every function that they know, and for newer ones than the driver has. So such
// an answer is not worth a note.
CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* status) {
  constexpr cuuint64_t per_thread = CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  if (name == nullptr || function == nullptr ||
      flags > (CU_GET_PROC_ADDRESS_LEGACY_STREAM | per_thread)) {
    const auto refuse = [&] {
      require(name == nullptr || function == nullptr, "The flags are not valid.");
      fail_for_null_argument();
    };
    return api(__func__, refuse, Needs::nothing);
  }
  if (version > the_device().settings.driver_version) return CUDA_ERROR_INVALID_VALUE;
  store_if_wanted(status, find_form(name, version, (flags & per_thread) != 0, *function));
  return CUDA_SUCCESS;
}

CUresult first_get_proc_address(const char* name, void** function, int version,
                                cuuint64_t flags) __asm__("cuGetProcAddress");
CUresult first_get_proc_address(const char* name, void** function, int version, cuuint64_t flags) {
  const CUresult result = cuGetProcAddress(name, function, version, flags, nullptr);
  return result == CUDA_SUCCESS && *function == nullptr ? CUDA_ERROR_NOT_FOUND : result;
}
