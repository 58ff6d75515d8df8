// The first screen of `course explain`: one row for each line of source.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/binary/columns.hpp"
#include "cli/binary/explanation.hpp"
#include "cli/terminal.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

constexpr std::size_t opcodes_width = 24;

struct LineCounts {
  std::size_t ptx = 0, sass = 0;
  std::map<std::string, std::size_t> opcodes;  ///< Of the SASS
};

/// "64 FFMA, 16 LDS", with as many as fit.
std::string commonest_opcodes(const LineCounts& counts) {
  std::vector<std::pair<std::string, std::size_t>> opcodes(counts.opcodes.begin(),
                                                           counts.opcodes.end());
  std::ranges::stable_sort(opcodes, std::greater{}, [](const auto& entry) { return entry.second; });
  std::string text;
  for (const auto& [opcode, count] : opcodes) {
    const std::string longer =
        fmt::format("{}{}{} {}", text, text.empty() ? "" : ", ", count, opcode);
    if (longer.size() > opcodes_width) break;
    text = longer;
  }
  return text;
}

/// The start of a line, without its comment.
std::string start_of_code(const std::string& line, std::size_t width) {
  const std::string code =
      support::printable_line(support::single_spaced(line.substr(0, line.find("//"))));
  if (support::display_width(code) <= width) return code;
  return support::printable(code.substr(0, width - 3)) + "...";
}

}  // namespace

std::string summarize_lines(const CompiledFunction& function, const std::filesystem::path& source,
                            std::size_t width) {
  constexpr int elsewhere = INT_MAX;
  std::map<int, LineCounts> lines;
  const auto counts_of = [&](const binary::Instruction& instruction) -> LineCounts& {
    const auto own = instruction.line_in(source.string());
    return lines[own && own->line != 0 ? own->line : elsewhere];
  };
  for (const auto& instruction : function.ptx.instructions) ++counts_of(instruction).ptx;
  for (const auto& instruction : function.sass.instructions) {
    LineCounts& counts = counts_of(instruction);
    ++counts.sass;
    ++counts.opcodes[instruction.opcode];
  }

  const auto row = [](const auto& line, const auto& ptx, const auto& sass,
                      const std::string& opcodes) {
    return fmt::format("  {:>4} {:>5} {:>5}  {}  ", line, ptx, sass,
                       padded_to(opcodes, opcodes_width));
  };
  const std::string heading = row("line", "PTX", "SASS", "commonest SASS");
  const auto texts = support::lines_of(support::normalize_text(support::read_file(source)));
  std::string text = describe_function(function, width) + Style().dim(heading + "source") + '\n';
  for (const auto& [line, counts] : lines) {
    const auto index = static_cast<std::size_t>(line - 1);
    text += row(line == elsewhere ? "" : std::to_string(line), counts.ptx, counts.sass,
                commonest_opcodes(counts)) +
            (index < texts.size() ? start_of_code(texts[index], width - heading.size())
                                  : "(other files, or no line)") +
            '\n';
  }
  return text;
}

}  // namespace course::cli
