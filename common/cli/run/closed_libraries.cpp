#include "cli/run/closed_libraries.hpp"

#include <cctype>

#include "binary/elf.hpp"
#include "cudart/scope.hpp"
#include "support/files.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"

namespace course::cli {

std::optional<std::string_view> closed_library_missed(std::string_view nvcc_output) {
  for (const std::string& line : support::lines_of(nvcc_output)) {
    const std::string_view header =
        support::contains(line, "No such file") ? support::after(line, "fatal error: ") : "";
    const std::string function(support::after(line, "undefined reference to `"));
    const std::string_view library = support::after(line, "cannot find -l");
    if (header.starts_with("GL/")) return "graphics interop";
    for (const auto& [stem, name] : cudart::closed_libraries) {
      // The driver's functions are cuInit and the like, and its header is always there.
      const bool is_named = stem == "cuda"
                                ? function.starts_with("cu") && std::isupper(function[2]) != 0
                                : header.starts_with(stem) || function.starts_with(stem);
      if (is_named || library.substr(0, library.find(':')) == stem) return name;
    }
  }
  return std::nullopt;
}

std::optional<std::string_view> closed_library_linked(const std::filesystem::path& program) {
  const std::string bytes = support::read_file(program);
  for (const std::string& name : support::split(binary::Elf(bytes).contents(".dynstr"), '\0')) {
    if (const auto library = cudart::closed_library(name)) return library;
  }
  return std::nullopt;
}

}  // namespace course::cli
