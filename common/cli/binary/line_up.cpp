#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "binary/names.hpp"
#include "cli/binary/columns.hpp"
#include "cli/binary/explanation.hpp"
#include "cli/terminal.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

/// The instructions that came from one source line.
struct LineCode {
  std::vector<std::string> ptx;
  std::vector<std::string> sass;
};

struct ListedLine {
  bool is_unknown = false;  ///< The compiler gave no line. Such code is listed last
  std::string file;         ///< Empty for the explained file, which is listed first
  int line = 0;

  auto operator<=>(const ListedLine&) const = default;
};

using CodeByLine = std::map<ListedLine, LineCode>;

CodeByLine group_by_line(const CompiledFunction& function, const std::string& source) {
  CodeByLine groups;
  const auto group_of = [&](const binary::Instruction& instruction) -> LineCode& {
    const auto own = instruction.line_in(source);
    const auto place =
        own.value_or(instruction.source.empty() ? binary::SourceLine{} : instruction.source.back());
    if (place.line == 0) return groups[{.is_unknown = true}];
    return groups[{.file = own ? "" : place.file, .line = place.line}];
  };
  for (const auto& instruction : function.ptx.instructions) {
    auto& column = group_of(instruction).ptx;
    if (!instruction.label.empty()) column.push_back(instruction.label + ':');
    // A parameter's name repeats the whole mangled name of its function.
    column.push_back(
        support::replace_all(instruction.text(), function.ptx.symbol + "_param_", "param_"));
  }
  for (const auto& instruction : function.sass.instructions) {
    auto& column = group_of(instruction).sass;
    if (!instruction.label.empty()) column.push_back(instruction.label + ':');
    column.push_back(fmt::format("{:04x} {}", instruction.address, instruction.text()));
  }
  return groups;
}

/// Folds each instruction that is wider than its column, and indents what is carried over.
std::vector<std::string> fold_column(const std::vector<std::string>& column, std::size_t width,
                                     std::size_t indent) {
  std::vector<std::string> lines;
  for (std::string rest : column) {
    while (rest.size() > width) {
      auto cut = rest.rfind(' ', width);
      if (cut == std::string::npos || cut <= indent) cut = width;
      lines.push_back(rest.substr(0, cut));
      rest = std::string(indent, ' ') + support::trim(rest.substr(cut));
    }
    lines.push_back(rest);
  }
  return lines;
}

class SourceFiles {
 public:
  /// Empty if there is no such line: some of CUDA's headers exist only inside the compiler.
  std::string line(const std::string& file, int number) {
    const auto [entry, is_new] = lines_.try_emplace(file);
    std::error_code error;
    if (is_new && std::filesystem::is_regular_file(file, error)) {
      entry->second = support::lines_of(support::normalize_text(support::read_file(file)));
    }
    const auto index = static_cast<std::size_t>(number - 1);
    if (index >= entry->second.size()) return {};
    return support::printable(support::replace_all(support::trim(entry->second[index]), "\t", " "));
  }

 private:
  std::map<std::string, std::vector<std::string>> lines_;
};

/// "12 | text", folded so that what is carried over stands under the text.
std::string source_heading(const ListedLine& place, const std::string& text, std::size_t width) {
  if (place.is_unknown) return "(no source line)";
  const std::string name = std::filesystem::path(place.file).filename().string();
  const std::string margin =
      fmt::format("{}{} | ", name.empty() ? "" : support::printable(name) + ':', place.line);
  return margin + support::trim(support::wrap(text, support::display_width(margin), width));
}

std::string describe_resources(const CompiledFunction& function) {
  if (!function.resources) {
    return function.sass.instructions.empty()
               ? "a device function: its SASS is in the kernels that call it"
               : "a device function";
  }
  const binary::KernelResources& kernel = *function.resources;
  return fmt::format(
      "{} per thread, {} of shared memory per block\n"
      "{} of local memory per thread; spills: {} stored, {} loaded\n"
      "{} PTX and {} SASS instructions",
      support::counted(static_cast<std::size_t>(kernel.registers), "register"),
      support::counted(kernel.shared_bytes, "byte"), support::counted(kernel.local_bytes, "byte"),
      support::counted(function.spills.stored, "byte"), function.spills.loaded,
      function.ptx.instructions.size(), function.sass.instructions.size());
}

}  // namespace

std::string describe_function(const CompiledFunction& function, std::size_t width) {
  return Style().bold(binary::demangle(function.ptx.symbol)) + '\n' +
         support::wrap(describe_resources(function), 2, width) + '\n';
}

std::string line_up(const CompiledFunction& function, const std::filesystem::path& source,
                    std::size_t width) {
  const Style style;
  const std::size_t ptx_width = (width - page_width) / 2 + 29;
  const std::size_t sass_width = width - ptx_width - 4;
  std::string text = style.dim(fmt::format("  {}  addr SASS", padded_to("PTX", ptx_width))) + '\n';

  SourceFiles files;
  for (const auto& [place, code] : group_by_line(function, source.string())) {
    const std::string line =
        files.line(place.file.empty() ? source.string() : place.file, place.line);
    text += style.cyan(source_heading(place, line, width)) + '\n';
    const auto ptx = fold_column(code.ptx, ptx_width, 2);
    const auto sass = fold_column(code.sass, sass_width, 7);
    for (std::size_t row = 0; row < std::max(ptx.size(), sass.size()); ++row) {
      const std::string left = row < ptx.size() ? ptx[row] : "";
      text += row < sass.size() ? fmt::format("  {}  {}\n", padded_to(left, ptx_width), sass[row])
                                : fmt::format("  {}\n", left);
    }
  }
  return text;
}

}  // namespace course::cli
