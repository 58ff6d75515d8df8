#include "toolchain/headers.hpp"

#include <algorithm>
#include <initializer_list>

#include "support/text.hpp"

namespace course::toolchain {
namespace {

bool has_any(std::string_view path, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return support::contains(path, part); });
}

bool is_toolkit_header(std::string_view path) {
  return has_any(
      path, {"-linux/include/", "-linux/bin/", "/bin/../include/", "/cuda/include/",
             "/include/crt/", "/include/cuda_runtime", "/include/cuda_fp", "/include/cuda_bf16",
             "/include/vector_types", "/include/vector_functions", "/fetched/headers/include/"});
}

bool is_host_header(std::string_view path) {
  return has_any(path,
                 {"/include/c++/", "/usr/include/", "/sysroot/", "/lib/gcc/", "/include/catch2/"});
}

bool is_generated_by_nvcc(std::string_view path) { return has_any(path, {"tmpxft_", ".cudafe1."}); }

}  // namespace

bool is_library_header(std::string_view path) {
  return has_any(path, {"/include/cccl/", "/include/cub/", "/include/thrust/", "/include/cuda/",
                        "/include/cooperative_groups"});
}

bool is_system_header(std::string_view path) {
  return is_library_header(path) || is_toolkit_header(path) || is_host_header(path) ||
         is_generated_by_nvcc(path);
}

}  // namespace course::toolchain
