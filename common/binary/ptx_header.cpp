#include "binary/ptx_header.hpp"

#include "ptx/summary.hpp"
#include "support/scan.hpp"

namespace course::binary {

std::optional<PtxHeader> read_ptx_header(std::string_view text) {
  const auto header = ptx::read_header(text);
  if (!header) return std::nullopt;
  auto major_text = header->version;
  auto minor_text = support::after(major_text, ".");
  const auto major_version = support::take_number(major_text);
  const auto minor_version = support::take_number(minor_text);
  const auto target = parse_architecture(header->target);
  if (!major_version || !minor_version || !target) return std::nullopt;
  return PtxHeader{{*major_version, *minor_version}, *target};
}

}  // namespace course::binary
