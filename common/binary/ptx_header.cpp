#include "binary/ptx_header.hpp"

#include "support/scan.hpp"

namespace course::binary {

std::optional<PtxHeader> read_ptx_header(std::string_view text) {
  std::optional<PtxVersion> version;
  for (; !text.empty(); text = support::after(text, "\n")) {
    const auto line = support::trim_view(support::before_any(text, "\n"));
    if (line.empty() || line.starts_with("//")) continue;
    if (version) {
      const auto target = parse_architecture(support::first_word(support::after(line, ".target")));
      return target ? std::optional(PtxHeader{*version, *target}) : std::nullopt;
    }
    auto major_text = support::after(line, ".version");
    auto minor_text = support::after(major_text, ".");
    const auto major_version = support::take_number(major_text);
    const auto minor_version = support::take_number(minor_text);
    if (!major_version || !minor_version) break;
    version = PtxVersion{*major_version, *minor_version};
  }
  return std::nullopt;
}

}  // namespace course::binary
