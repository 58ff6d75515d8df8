#include "cli/run/closed_libraries.hpp"

#include <utility>

#include "cudart/scope.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

// How the names of their headers start, for the parts that a program fails to build without.
constexpr std::pair<std::string_view, std::string_view> headers_left_out[] = {
    {"GL/", "graphics interop"}, {"cufile.h", "cuFile"},     {"cupti", "CUPTI"},
    {"cutensor", "cuTENSOR"},    {"nvFatbin.h", "nvFatbin"}, {"nvJitLink.h", "nvJitLink"},
    {"nvjpeg.h", "nvJPEG"},      {"nvml.h", "NVML"},         {"nvvm.h", "libNVVM"},
};

}  // namespace

Missed missed_by_build(std::string_view line) {
  const std::string_view header =
      support::contains(line, "No such file") ? support::after(line, "fatal error: ") : "";
  const std::string_view function = support::after(line, "undefined reference to `");
  return {support::before_any(header, ":"),
          support::contains(function, "(") ? "" : support::before_any(function, "'"),
          support::before_any(support::after(line, "cannot find -l"), ":")};
}

std::optional<std::string_view> closed_library_missed(std::string_view nvcc_output) {
  for (const std::string_view line : support::split_views(nvcc_output, '\n')) {
    const auto [header, function, library] = missed_by_build(line);
    for (const auto& [start, name] : headers_left_out) {
      if (header.starts_with(start)) return name;
    }
    for (const auto& [stem, name, has_stand_in] : cudart::closed_libraries) {
      if (has_stand_in) continue;
      if (header.starts_with(stem) || function.starts_with(stem) || library == stem) return name;
    }
  }
  return std::nullopt;
}

}  // namespace course::cli
