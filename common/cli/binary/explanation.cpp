#include "cli/binary/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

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

std::string gloss_opcodes(const std::vector<CompiledFunction>& functions) {
  return gloss_table("PTX", functions, &CompiledFunction::ptx) + '\n' +
         gloss_table("SASS", functions, &CompiledFunction::sass);
}

}  // namespace course::cli
