#include "binary/embedded_ptx.hpp"

#include "binary/bytes.hpp"
#include "binary/dwarf.hpp"
#include "binary/names.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace course::binary {
namespace {

constexpr std::string_view ptx_section_prefix = ".nv_debug_ptx_txt";

/// For each line, the blank line from which a `.loc` would govern it, if one can stand there.
std::vector<std::optional<std::size_t>> find_loc_slots(const std::vector<std::string_view>& lines) {
  std::vector<std::optional<std::size_t>> slots;
  std::optional<std::size_t> slot;
  std::ptrdiff_t depth = 0;
  bool between_statements = true;
  for (const auto raw : lines) {
    const auto line = support::trim_view(raw);
    depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
    if (depth <= 0) {
      slot.reset();
    } else if (line.empty() && between_statements) {
      slot = slots.size();
    }
    if (!line.empty()) between_statements = support::contains(";{}:", line.substr(line.size() - 1));
    slots.push_back(slot);
  }
  return slots;
}

/// Joins the two line tables of a cubin: SASS address to PTX line, and SASS address to source.
class LineRestorer {
 public:
  explicit LineRestorer(const Elf& cubin)
      : to_ptx_(read_line_table(cubin, ".nv_debug_line_sass")),
        to_source_(read_line_table(cubin, ".debug_line")) {
    for (const auto& sequence : to_source_.sequences)
      source_by_symbol_.emplace(sequence.symbol, &sequence);
  }

  std::string restore(std::string_view section_name, std::string_view section) {
    const auto lines = support::split_views(section, '\0');
    const auto directives = place_directives(section_name, lines);
    std::string text;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const auto directive = directives.find(i);
      text += directive != directives.end() ? directive->second : lines[i];
      text += '\n';
    }
    for (const auto file : std::exchange(files_used_, {})) {
      text += fmt::format(".file {} \"{}\"\n", file, unescape_path(to_source_.files[file]));
    }
    return text;
  }

 private:
  std::map<std::size_t, std::string> place_directives(std::string_view section_name,
                                                      const std::vector<std::string_view>& lines) {
    const auto slots = find_loc_slots(lines);
    std::map<std::size_t, std::string> directives;
    for (const auto& sequence : to_ptx_.sequences) {
      const auto source = source_by_symbol_.find(sequence.symbol);
      if (source == source_by_symbol_.end()) continue;
      const auto& source_rows = source->second->rows;
      for (const auto& row : sequence.rows) {
        const auto& text_name = to_ptx_.files[row.file];
        if (!text_name.empty() && text_name != section_name) continue;
        const auto index = static_cast<std::size_t>(row.line) - 1;
        const auto slot = index < slots.size() ? slots[index] : std::nullopt;
        const auto next = std::ranges::upper_bound(source_rows, row.address, {}, &LineRow::address);
        if (slot && !directives.contains(*slot) && next != source_rows.begin()) {
          directives[*slot] = loc_directives(source_rows, *std::prev(next));
        }
      }
    }
    return directives;
  }

  /// The outermost call comes first, as nvcc writes it. The tables have no columns, so the depth
  /// stands in: `inlined_at` must tell a call from a function on the same line.
  std::string loc_directives(const std::vector<LineRow>& rows, const LineRow& innermost) {
    std::vector<const LineRow*> calls{&innermost};
    while (calls.back()->inlined_at != 0) calls.push_back(&rows[calls.back()->inlined_at - 1]);
    std::ranges::reverse(calls);
    std::string text;
    for (std::size_t depth = 0; depth < calls.size(); ++depth) {
      files_used_.insert(calls[depth]->file);
      text += fmt::format("{}.loc {} {} {}", depth == 0 ? "" : "\n", calls[depth]->file,
                          calls[depth]->line, depth);
      if (depth == 0) continue;
      text += fmt::format(", function_name $L__info_string0, inlined_at {} {} {}",
                          calls[depth - 1]->file, calls[depth - 1]->line, depth - 1);
    }
    return text;
  }

  LineTable to_ptx_;
  LineTable to_source_;
  std::map<std::uint32_t, const LineSequence*> source_by_symbol_;
  std::set<std::size_t> files_used_;
};

}  // namespace

std::vector<std::string> embedded_ptx(const Elf& cubin) {
  LineRestorer restorer(cubin);
  std::vector<std::string> texts;
  for (const auto& section : cubin.sections()) {
    if (section.name.starts_with(ptx_section_prefix)) {
      texts.push_back(restorer.restore(section.name, cubin.contents(section)));
    }
  }
  return texts;
}

std::string_view embedded_ptx_target(const Elf& cubin) {
  for (const auto& section : cubin.sections()) {
    if (section.name.starts_with(ptx_section_prefix)) {
      return support::first_word(string_at(support::after(cubin.contents(section), ".target"), 0));
    }
  }
  return {};
}

}  // namespace course::binary
