#include "binary/listing.hpp"

#include "binary/names.hpp"
#include "binary/nvidia_tools.hpp"
#include "support/scan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace course::binary {
namespace {

/// Splits at the commas that are outside all brackets, and makes each run of white space one space.
std::vector<std::string> split_operands(std::string_view text) {
  std::vector<std::string> operands;
  if (text.empty()) return operands;
  std::string operand;
  int depth = 0;
  for (const char c : text) {
    if (c == '(' || c == '[' || c == '{') ++depth;
    if (c == ')' || c == ']' || c == '}') --depth;
    if (c == ',' && depth == 0) {
      operands.emplace_back(support::trim_view(operand));
      operand.clear();
    } else if (support::white_space.find(c) == std::string_view::npos) {
      operand += c;
    } else if (!operand.ends_with(' ')) {
      operand += ' ';
    }
  }
  operands.emplace_back(support::trim_view(operand));
  return operands;
}

}  // namespace

Instruction parse_instruction(std::string_view text) {
  const auto take_word = [&text] {
    text = support::trim_view(text);
    const auto word = support::before_any(text, support::white_space);
    text.remove_prefix(word.size());
    return word;
  };
  Instruction instruction;
  if (support::trim_view(text).starts_with('@')) instruction.predicate = take_word();
  const auto parts = support::split_views(take_word(), '.');
  instruction.opcode = parts.front();
  instruction.modifiers.assign(parts.begin() + 1, parts.end());
  instruction.operands = split_operands(support::trim_view(text));
  return instruction;
}

bool Instruction::is(std::string_view pattern) const {
  if (support::before_any(pattern, ".") != opcode) return false;
  const auto parts = support::split_views(pattern, '.');
  return std::all_of(parts.begin() + 1, parts.end(), [this](std::string_view wanted) {
    return std::ranges::find(modifiers, wanted) != modifiers.end();
  });
}

std::string Instruction::mnemonic() const {
  std::string result = opcode;
  for (const auto& modifier : modifiers) result += "." + modifier;
  return result;
}

std::string Instruction::text() const {
  std::string result = predicate.empty() ? mnemonic() : predicate + " " + mnemonic();
  for (std::size_t i = 0; i < operands.size(); ++i) result += (i == 0 ? " " : ", ") + operands[i];
  return result;
}

std::optional<SourceLine> Instruction::line_in(std::string_view file_name) const {
  const auto wanted = std::filesystem::path(file_name).filename();
  for (const auto& place : source) {
    if (std::filesystem::path(place.file).filename() == wanted) return place;
  }
  return std::nullopt;
}

std::vector<Instruction> Listing::find(std::string_view pattern) const {
  std::vector<Instruction> found;
  std::ranges::copy_if(instructions, std::back_inserter(found),
                       [&](const auto& i) { return i.is(pattern); });
  return found;
}

std::size_t Listing::count(std::string_view pattern) const { return find(pattern).size(); }

std::vector<Listing> list_image(const Image& image) {
  if (image.kind == ImageKind::ptx) return parse_ptx_listing(image.contents());
  if (image.kind == ImageKind::cubin) return parse_sass_listing(disassemble(image.contents()));
  throw Error(fmt::format("{} is link-time IR, which has no listing", image.name()));
}

Listing list_kernel(const Binary& binary, std::string_view kernel, std::string_view image_name) {
  const auto images = binary.images_with(kernel);
  if (images.empty()) throw Error(fmt::format("the binary has no kernel called {}", kernel));
  for (const auto& image : images) {
    if (image.name() != image_name) continue;
    for (auto& listing : list_image(image)) {
      if (listing.is_kernel && kernel_matches(listing.symbol, kernel)) return std::move(listing);
    }
  }
  throw Error(
      fmt::format("{} was not built for {}: add that to the architectures", kernel, image_name));
}

}  // namespace course::binary
