#include "cli/binary/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "binary/glossary.hpp"
#include "cli/binary/columns.hpp"
#include "support/scan.hpp"

namespace course::cli {
namespace {

Spills spills_in_log(std::string_view log, const std::string& symbol) {
  const auto line =
      support::before_any(support::after(log, "properties for " + symbol + '\n'), "\n");
  const auto number_after = [&](std::string_view words) {
    auto rest = support::after(line, words);
    return static_cast<std::size_t>(support::take_number(rest).value_or(0));
  };
  return {number_after("stack frame,"), number_after("spill stores,")};
}

std::string gloss_table(const std::string& title, const std::vector<CompiledFunction>& functions,
                        binary::Listing CompiledFunction::* language) {
  std::map<std::string, std::pair<std::size_t, std::string_view>> seen;
  for (const auto& function : functions) {
    for (const auto& instruction : (function.*language).instructions) {
      const binary::Gloss* gloss = binary::find_gloss(instruction);
      auto& [count, meaning] =
          seen[gloss != nullptr ? std::string(gloss->pattern) : instruction.opcode];
      ++count;
      meaning = gloss != nullptr ? gloss->meaning : "see NVIDIA's instruction set reference";
    }
  }
  std::vector<Cells> rows{{title, "count", "meaning"}};
  for (const auto& [opcode, entry] : seen) {
    rows.push_back({opcode, fmt::format("{:5}", entry.first), std::string(entry.second)});
  }
  return in_columns(rows);
}

}  // namespace

std::vector<CompiledFunction> compiled_functions(const binary::Fatbin& fatbin,
                                                 std::string_view ptxas_log) {
  const auto first_of = [&](binary::ImageKind kind) -> const binary::Image& {
    const auto found = std::ranges::find(fatbin.images, kind, &binary::Image::kind);
    if (found != fatbin.images.end()) return *found;
    throw binary::Error(fmt::format("with these flags nvcc makes no {}", binary::to_string(kind)));
  };
  const binary::Image& image = first_of(binary::ImageKind::cubin);
  const binary::Cubin cubin = binary::parse_cubin(image.contents());
  const auto sass = binary::list_image(image);

  std::vector<CompiledFunction> functions;
  for (auto& ptx : binary::list_image(first_of(binary::ImageKind::ptx))) {
    CompiledFunction& function = functions.emplace_back(std::move(ptx));
    const std::string& symbol = function.ptx.symbol;
    const auto same = std::ranges::find(sass, symbol, &binary::Listing::symbol);
    if (same != sass.end()) function.sass = *same;
    if (const auto* kernel = cubin.find(symbol)) function.resources = *kernel;
    function.spills = spills_in_log(ptxas_log, symbol);
  }
  return functions;
}

LineRange LineRange::parse(const std::string& text) {
  const auto ends = support::split_views(text, text.find(':') == std::string::npos ? '-' : ':');
  const auto number = [](std::string_view end, int otherwise) {
    if (end.empty()) return otherwise;
    const int value = support::take_number(end).value_or(0);
    return end.empty() ? value : 0;
  };
  const LineRange range{number(ends.front(), 1), number(ends.back(), INT_MAX)};
  if (ends.size() <= 2 && range.first >= 1 && range.first <= range.last) return range;
  throw std::runtime_error(
      fmt::format("--lines takes a line or a range such as 12-20, and not `{}`", text));
}

CompiledFunction part_in(CompiledFunction function, const std::filesystem::path& source,
                         LineRange lines) {
  const auto is_outside = [&](const binary::Instruction& instruction) {
    const auto own = instruction.line_in(source.string());
    return !own || own->line < lines.first || own->line > lines.last;
  };
  std::erase_if(function.ptx.instructions, is_outside);
  std::erase_if(function.sass.instructions, is_outside);
  return function;
}

std::string gloss_opcodes(const std::vector<CompiledFunction>& functions) {
  return gloss_table("PTX", functions, &CompiledFunction::ptx) + '\n' +
         gloss_table("SASS", functions, &CompiledFunction::sass);
}

}  // namespace course::cli
