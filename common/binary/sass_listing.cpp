#include "binary/listing.hpp"
#include "binary/names.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"

#include <utility>

namespace course::binary {
namespace {

/// ptxas ends a function with a branch to itself, and fills up with NOPs.
void drop_padding(std::vector<Instruction>& code) {
  while (!code.empty() && code.back().opcode == "NOP") code.pop_back();
  if (!code.empty() && code.back().text() == "BRA `(" + code.back().label + ")") code.pop_back();
}

/// From `//## File "a.cu", line 2 inlined at ...`. The caller has the next such line to itself.
SourceLine read_file_comment(std::string_view line) {
  const auto rest = support::after(line, "\"");
  auto number = support::after(rest, "\", line");
  return {unescape_path(rest.substr(0, rest.find("\", line"))),
          support::take_number(number).value_or(0)};
}

/// From `/*0050*/ @P0 EXIT ;`. Before Volta, braces enclose two instructions that issue together.
std::optional<Instruction> read_sass_line(std::string_view line) {
  auto address_text = support::after(line, "/*");
  const auto address = support::take_number(address_text, 16);
  auto text = support::trim_view(support::before_any(support::after(line, "*/"), ";"));
  if (text.starts_with('{')) text = support::trim_view(text.substr(1));
  if (text.ends_with('}') && !support::contains(text, "{")) text.remove_suffix(1);
  if (!address || text.empty() || text.starts_with('.')) return std::nullopt;
  Instruction instruction = parse_instruction(text);
  instruction.address = static_cast<std::uint64_t>(*address);
  return instruction;
}

}  // namespace

std::vector<Listing> parse_sass_listing(std::string_view nvdisasm_output) {
  std::vector<Listing> listings;
  std::vector<SourceLine> source;
  bool source_is_complete = true;
  std::string label;
  for (const auto raw : support::split_views(nvdisasm_output, '\n')) {
    const auto line = support::trim_view(raw);
    if (support::first_word(line) == ".section" && support::contains(line, ".text.")) {
      listings.push_back({std::string(support::first_word(support::after(line, ".text.")))});
      source.clear();
      label.clear();
    } else if (listings.empty()) {
      continue;
    } else if (line.starts_with("//## File")) {
      if (std::exchange(source_is_complete, false)) source.clear();
      source.push_back(read_file_comment(line));
    } else if (line.starts_with("/*")) {
      auto instruction = read_sass_line(line);
      if (!instruction) continue;
      instruction->label = std::exchange(label, {});
      instruction->source = source;
      source_is_complete = true;
      listings.back().instructions.push_back(std::move(*instruction));
    } else if (line.ends_with(':') && !listings.back().instructions.empty()) {
      label = line.substr(0, line.size() - 1);
    } else if (support::contains(line, "STO_CUDA_ENTRY")) {
      listings.back().is_kernel = true;
    }
  }
  for (auto& listing : listings) drop_padding(listing.instructions);
  return listings;
}

}  // namespace course::binary
