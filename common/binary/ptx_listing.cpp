#include "binary/listing.hpp"
#include "ptx/outline.hpp"

#include <utility>

namespace course::binary {
namespace {

/// For each position, itself and then the position of each call at which it was inlined. Deeper
/// chains than any real program has lose their middle, so that the work stays linear.
std::vector<std::vector<int>> inlining_chains(const ptx::Outline& outline) {
  constexpr std::ptrdiff_t longest = 64;
  std::vector<std::vector<int>> chains;
  for (const ptx::SourcePosition& position : outline.positions) {
    std::vector<int> chain;  // A caller comes before what was inlined into it.
    if (position.inlined_at >= 0) chain = chains[static_cast<std::size_t>(position.inlined_at)];
    if (std::ssize(chain) == longest) chain.erase(chain.begin() + longest / 2);
    chain.insert(chain.begin(), static_cast<int>(chains.size()));
    chains.push_back(std::move(chain));
  }
  return chains;
}

std::vector<SourceLine> source_lines_of(const ptx::Outline& outline,
                                        const std::vector<int>& chain) {
  std::vector<SourceLine> lines;
  for (const int index : chain) {
    const ptx::SourcePosition& position = outline.positions[static_cast<std::size_t>(index)];
    lines.push_back({outline.files[static_cast<std::size_t>(position.file)], position.line});
  }
  return lines;
}

}  // namespace

std::vector<Listing> parse_ptx_listing(std::string_view ptx) {
  const ptx::Outline outline = ptx::read_outline(ptx);
  const auto chains = inlining_chains(outline);
  std::vector<Listing> listings;
  for (const auto& function : outline.functions) {
    listings.push_back({function.name, function.is_kernel});
    for (const auto& written : function.body) {
      Instruction instruction = parse_instruction(written.text);
      instruction.address = static_cast<std::uint64_t>(written.ptx_line);
      instruction.label = written.label;
      if (written.position >= 0) {
        instruction.source =
            source_lines_of(outline, chains[static_cast<std::size_t>(written.position)]);
      }
      listings.back().instructions.push_back(std::move(instruction));
    }
  }
  return listings;
}

}  // namespace course::binary
