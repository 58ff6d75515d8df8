// NVRTC is NVIDIA's own. These two functions stand in front of it, so that a finding can name and
// quote a line of a source string, and so that a cubin keeps the PTX by way of which it runs.
#include "device/process/source_strings.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace {

using course::device::kept_source;

constexpr int nvrtc_internal_error = 11;

using LookUp = void* (*)(void*, const char*);

/// The C library's dlsym, under the first version that it had on this processor.
LookUp real_dlsym() {
#ifdef __aarch64__
  constexpr const char* version = "GLIBC_2.17";
#else
  constexpr const char* version = "GLIBC_2.2.5";
#endif
  static constinit std::atomic<LookUp> found = nullptr;
  if (found == nullptr) found = reinterpret_cast<LookUp>(dlvsym(RTLD_NEXT, "dlsym", version));
  return found;
}

/// The function of the NVRTC that the program has loaded, into any scope. Null if there is none.
template <auto ours>
decltype(ours) real_nvrtc(const char* name) {
  std::string path;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* found) {
        const std::string_view file = object->dlpi_name;
        if (!file.substr(file.rfind('/') + 1).starts_with("libnvrtc.")) return 0;
        *static_cast<std::string*>(found) = file;
        return 1;
      },
      &path);
  void* const library = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  return library == nullptr ? nullptr
                            : reinterpret_cast<decltype(ours)>(real_dlsym()(library, name));
}

}  // namespace

extern "C" int nvrtcCreateProgram(void** program, const char* source, const char* name,
                                  int header_count, const char* const* headers,
                                  const char* const* header_names) {
  const auto create = real_nvrtc<nvrtcCreateProgram>(__func__);
  if (create == nullptr) return nvrtc_internal_error;
  const auto has_null = [&](const char* const* list) {
    return header_count > 0 &&
           (list == nullptr || std::count(list, list + header_count, nullptr) != 0);
  };
  if (source == nullptr || has_null(headers) || has_null(header_names))
    return create(program, source, name, header_count, headers, header_names);

  const std::string text =
      kept_source(source, name != nullptr && *name != '\0' ? name : "default_program");
  std::vector<std::string> header_texts;
  for (int i = 0; i < header_count; ++i)
    header_texts.push_back(kept_source(headers[i], header_names[i]));
  std::vector<const char*> header_list(header_texts.size());
  std::ranges::transform(header_texts, header_list.begin(), &std::string::c_str);
  return create(program, text.c_str(), name, header_count, header_list.data(), header_names);
}

extern "C" int nvrtcCompileProgram(void* program, int option_count, const char* const* options) {
  const auto compile = real_nvrtc<nvrtcCompileProgram>(__func__);
  if (compile == nullptr) return nvrtc_internal_error;
  if (option_count < 0 || (option_count > 0 && options == nullptr))
    return compile(program, option_count, options);

  std::vector<const char*> with_lines(options, options + option_count);
  // Debug information has the lines already, and ptxas warns if it is asked for both.
  const auto asks_for_debugging = [](const char* option) {
    return option != nullptr &&
           (std::strcmp(option, "-G") == 0 || std::strcmp(option, "--device-debug") == 0);
  };
  if (std::ranges::none_of(with_lines, asks_for_debugging))
    with_lines.push_back("--generate-line-info");
  return compile(program, int(with_lines.size()), with_lines.data());
}

// A sanitizer calls dlsym before code that it has instrumented can run.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
// Bindings, such as Python's, open NVRTC and look inside it, which would pass the two functions by.
void* look_up(void* library, const char* name) __asm__("dlsym");
void* look_up(void* library, const char* name) {
  if (library != RTLD_NEXT && library != RTLD_DEFAULT) {
    void* const ours = std::strcmp(name, "nvrtcCreateProgram") == 0
                           ? reinterpret_cast<void*>(nvrtcCreateProgram)
                       : std::strcmp(name, "nvrtcCompileProgram") == 0
                           ? reinterpret_cast<void*>(nvrtcCompileProgram)
                           : nullptr;
    if (ours != nullptr && real_dlsym()(library, name) != nullptr) return ours;
  }
  // What RTLD_NEXT means depends on who calls, so this must be a tail call. See StandIn.cmake.
  return real_dlsym()(library, name);
}
#endif
