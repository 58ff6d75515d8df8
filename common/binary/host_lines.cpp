#include "binary/host_lines.hpp"

#include "binary/bytes.hpp"
#include "binary/dwarf.hpp"

#include <algorithm>

namespace course::binary {

HostLines::HostLines(const Elf& elf) {
  LineTable table = read_line_table(elf, ".debug_line");
  files_ = std::move(table.files);
  first_files_ = std::move(table.first_files);
  // The linker leaves the lines of the functions that it dropped at address 0.
  std::erase_if(table.sequences, [](const LineSequence& s) { return s.rows.front().address == 0; });
  std::ranges::sort(table.sequences, {}, &LineSequence::end);
  for (const auto& sequence : table.sequences) {
    // Each copy of an inline function has lines, and all point to the one copy that was kept.
    if (!rows_.empty() && sequence.rows.front().address < rows_.back().address) continue;
    for (const auto& row : sequence.rows) rows_.push_back({row.address, row.file, row.line, false});
    rows_.push_back({sequence.end, 0, 0, true});
  }
}

std::optional<SourceLine> HostLines::find(std::uint64_t address) const {
  return find(address, [](const std::string& /*file*/) { return true; });
}

std::optional<SourceLine> HostLines::find(std::uint64_t address,
                                          bool (*wanted)(const std::string& file)) const {
  auto row = std::ranges::upper_bound(rows_, address, {}, &Row::address);
  while (row != rows_.begin() && !(--row)->ends_sequence) {
    if (row->line != 0 && wanted(files_[row->file]))
      return SourceLine{files_[row->file], row->line};
  }
  return std::nullopt;
}

std::string HostLines::file(std::uint64_t unit, std::uint64_t number) const {
  const auto first = first_files_.find(unit);
  if (first == first_files_.end() || number >= files_.size() - first->second) return {};
  return files_[first->second + number];
}

HostLines read_host_lines(const std::filesystem::path& file) {
  try {
    const SharedBytes bytes = map_file(file);
    return HostLines(Elf(bytes.view));
  } catch (const Error&) {
    return {};  // A finding without its line is still worth reporting.
  }
}

}  // namespace course::binary
