#include "binary/names.hpp"

#include "support/scan.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <memory>
#include <optional>

namespace course::binary {
namespace {

/// "cutlass::device_kernel<...>", from the names that a template's symbol starts with. The
/// library's demangler refuses a symbol of more than 1024 characters, which CUTLASS's kernels have.
std::optional<std::string> template_name(std::string_view symbol) {
  symbol.remove_prefix(std::min(symbol.find_first_not_of("NL", 2), symbol.size()));
  std::string name;
  while (const auto length = support::take_number(symbol)) {
    if (*length <= 0 || static_cast<std::size_t>(*length) > symbol.size()) return std::nullopt;
    name.append(name.empty() ? "" : "::").append(symbol.substr(0, *length));
    symbol.remove_prefix(*length);
  }
  if (name.empty() || !symbol.starts_with('I')) return std::nullopt;
  return name + "<...>";
}

}  // namespace

std::string demangle(std::string_view symbol) {
  std::string mangled(symbol);
  if (!symbol.starts_with("_Z")) return mangled;
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), &std::free);
  return name ? std::string(name.get()) : template_name(symbol).value_or(mangled);
}

std::string plain_name(std::string_view symbol) {
  std::string name;
  int depth = 0;
  for (const char c : demangle(symbol)) {
    if (c == '<' || c == '(') {
      ++depth;
    } else if (c == '>' || c == ')') {
      --depth;
    } else if (depth == 0 && (c == ' ' || c == ':')) {
      name.clear();  // What came before was a return type or a namespace.
    } else if (depth == 0) {
      name += c;
    }
  }
  return name;
}

bool kernel_matches(std::string_view symbol, std::string_view wanted) {
  return symbol == wanted || plain_name(symbol) == wanted || demangle(symbol) == wanted;
}

std::string unescape_path(std::string_view path) {
  std::string result;
  int bytes_owed = 0;  // To finish a UTF-8 character
  while (!path.empty()) {
    // ptxas takes the last backslash of a file's name for the end of its folder.
    const bool may_escape = path[0] == '\\' || (path[0] == '/' && bytes_owed > 0);
    auto digits = path.substr(1, 3);
    const auto byte = static_cast<unsigned char>(support::take_number(digits, 8).value_or(0));
    if (may_escape && path.size() > 3 && digits.empty() && byte >= 0x80) {
      const int leading_ones = std::countl_one(byte);
      bytes_owed = leading_ones > 1 ? leading_ones - 1 : bytes_owed - 1;
      result += static_cast<char>(byte);
      path.remove_prefix(4);
    } else {
      bytes_owed = 0;
      result += path[0];
      path.remove_prefix(1);
    }
  }
  return result;
}

}  // namespace course::binary
