#include "binary/architecture.hpp"

#include "support/scan.hpp"

#include <fmt/format.h>

namespace course::binary {
namespace {

std::string_view suffix_of(Variant variant) {
  if (variant == Variant::plain) return "";
  return variant == Variant::family ? "f" : "a";
}

}  // namespace

std::string Architecture::sm_name() const {
  return fmt::format("sm_{}{}", number, suffix_of(variant));
}

std::string Architecture::compute_name() const {
  return fmt::format("compute_{}{}", number, suffix_of(variant));
}

std::string Architecture::capability() const {
  return fmt::format("{}.{}", major_version(), minor_version());
}

std::optional<Architecture> parse_architecture(std::string_view text) {
  if (text.starts_with("sm_") || text.starts_with("compute_")) text = support::after(text, "_");
  const auto number = support::take_number(text);
  if (!number || *number < 10 || *number > 999) return std::nullopt;
  for (const auto variant : {Variant::plain, Variant::family, Variant::specific}) {
    if (text == suffix_of(variant)) return Architecture{*number, variant};
  }
  return std::nullopt;
}

std::string PtxVersion::name() const { return fmt::format("{}.{}", major_version, minor_version); }

}  // namespace course::binary
