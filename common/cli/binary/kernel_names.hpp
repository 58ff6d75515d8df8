/// @file
/// Demangles the symbols of a file that anyone may have made. A mangled name refers back to its own
/// parts, so 300 characters can stand for terabytes, and the C++ library's demangler has no limit.
#pragma once

#include <map>
#include <set>
#include <string>

namespace course::cli {

/// The name to show for each symbol. Once a symbol proves to expand beyond reason, it and those
/// after it stand for themselves.
std::map<std::string, std::string> demangle_within_limits(const std::set<std::string>& symbols);

}  // namespace course::cli
