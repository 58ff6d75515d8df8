#include "views/quantities.hpp"

#include <fmt/format.h>

#include <array>
#include <span>

namespace course::views {
namespace {

/// Each prefix is a thousand times the one before it.
std::string with_prefix(double value, std::span<const char* const> prefixes,
                        const std::string& unit) {
  std::size_t prefix = 0;
  for (; value >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) value /= 1000;
  return three_digits(value) + ' ' + prefixes[prefix] + unit;
}

}  // namespace

std::string three_digits(double value) {
  const int decimals = value >= 99.95 ? 0 : value >= 9.995 ? 1 : value >= 0.9995 ? 2 : 3;
  return fmt::format("{:.{}f}", value, value == 0 ? 0 : decimals);
}

std::string duration_text(double seconds) {
  return with_prefix(seconds * 1e6, std::array{"u", "m", ""}, "s");
}

std::string bytes_text(double bytes) {
  return bytes < 999.5 ? fmt::format("{:.0f} B", bytes) : rate_text(bytes, "B");
}

std::string rate_text(double per_second, const std::string& unit) {
  return with_prefix(per_second, std::array{"", "k", "M", "G", "T", "P"}, unit);
}

std::string percent_text(double share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return fmt::format("{:.{}f}%", 100 * share, share > 0 && share < 0.0095 ? 1 : 0);
}

}  // namespace course::views
