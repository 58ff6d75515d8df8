#include "binary/listing.hpp"
#include "ptx/outline.hpp"

#include <utility>

namespace course::binary {
namespace {

/// The line of a position, and then that of each call at which it was inlined.
std::vector<SourceLine> source_lines_of(const ptx::Outline& outline, int index) {
  std::vector<SourceLine> lines;
  while (index >= 0) {
    const ptx::SourcePosition& position = outline.positions[static_cast<std::size_t>(index)];
    lines.push_back({outline.files[static_cast<std::size_t>(position.file)], position.line});
    index = position.inlined_at;
  }
  return lines;
}

}  // namespace

std::vector<Listing> parse_ptx_listing(std::string_view ptx) {
  const ptx::Outline outline = ptx::read_outline(ptx);
  std::vector<Listing> listings;
  for (const auto& function : outline.functions) {
    listings.push_back({function.name, function.is_kernel});
    for (const auto& written : function.body) {
      Instruction instruction = parse_instruction(written.text);
      instruction.address = static_cast<std::uint64_t>(written.ptx_line);
      instruction.label = written.label;
      instruction.source = source_lines_of(outline, written.position);
      listings.back().instructions.push_back(std::move(instruction));
    }
  }
  return listings;
}

}  // namespace course::binary
