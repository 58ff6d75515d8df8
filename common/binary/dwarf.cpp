#include "binary/dwarf.hpp"

#include "binary/bytes.hpp"

#include <filesystem>
#include <map>
#include <utility>

namespace course::binary {
namespace {

// The numbers below are those of the DWARF 5 standard, sections 7.5.6 and 7.22.
enum class LineOpcode : std::uint8_t {
  extended = 0,
  copy = 1,
  advance_pc = 2,
  advance_line = 3,
  set_file = 4,
  const_add_pc = 8,
  fixed_advance_pc = 9,
};
enum class ExtendedOpcode : std::uint8_t {
  end_sequence = 1,
  set_address = 2,
  nvidia_inlined_call = 0x90
};
enum class EntryContent : std::uint8_t { path = 1, directory = 2 };
enum class Form : std::uint8_t {
  data2 = 0x05,
  data4 = 0x06,
  data8 = 0x07,
  string = 0x08,
  block = 0x09,
  data1 = 0x0B,
  strp = 0x0E,
  udata = 0x0F,
  data16 = 0x1E,
  line_strp = 0x1F,
};

struct PathEntry {
  std::string_view path;
  std::uint64_t directory = 0;
};

PathEntry read_form(const Elf& elf, Cursor& cursor, Form form) {
  switch (form) {
    case Form::string:
      return {cursor.read_string()};
    case Form::strp:
      return {string_at(elf.contents(".debug_str"), cursor.read<std::uint32_t>())};
    case Form::line_strp:
      return {string_at(elf.contents(".debug_line_str"), cursor.read<std::uint32_t>())};
    case Form::udata:
      return {{}, cursor.read_leb128()};
    case Form::data1:
      return {{}, cursor.read<std::uint8_t>()};
    case Form::data2:
      return {{}, cursor.read<std::uint16_t>()};
    case Form::data4:
      return {{}, cursor.read<std::uint32_t>()};
    case Form::data8:
      return {{}, cursor.read<std::uint64_t>()};
    case Form::data16:
      return {cursor.take(16)};
    case Form::block:
      return {cursor.take(cursor.read_leb128())};
  }
  throw Error("its line table uses a form that is not known");
}

/// The directories or the files of a version 5 header.
std::vector<PathEntry> read_described_paths(const Elf& elf, Cursor& header) {
  std::vector<std::pair<EntryContent, Form>> fields(header.read<std::uint8_t>());
  for (auto& [content, form] : fields) {
    content = static_cast<EntryContent>(header.read_leb128());
    form = static_cast<Form>(header.read_leb128());
  }
  std::vector<PathEntry> entries;
  for (auto count = header.read_leb128(); count > 0 && !fields.empty(); --count) {
    PathEntry& entry = entries.emplace_back();
    for (const auto& [content, form] : fields) {
      const PathEntry value = read_form(elf, header, form);
      if (content == EntryContent::path) entry.path = value.path;
      if (content == EntryContent::directory) entry.directory = value.directory;
    }
  }
  return entries;
}

/// The same before version 5, where numbering starts at 1.
std::vector<PathEntry> read_listed_paths(Cursor& header, bool are_files) {
  std::vector<PathEntry> entries(1);
  for (auto path = header.read_string(); !path.empty(); path = header.read_string()) {
    entries.push_back({path, are_files ? header.read_leb128() : 0});
    if (are_files) {
      header.read_leb128();  // Time
      header.read_leb128();  // Size
    }
  }
  return entries;
}

/// One compilation unit's header, and the state machine that its program drives.
class LineProgram {
 public:
  LineProgram(const Elf& elf, Cursor& unit, LineTable& table)
      : table_(table), first_file_(table.files.size()) {
    const auto version = unit.read<std::uint16_t>();
    if (version < 2 || version > 5) throw Error("its line table has a version that is not known");
    if (version == 5) unit.take(2);  // Sizes of an address and a segment
    Cursor header(unit.take(unit.read<std::uint32_t>()));
    instruction_size_ = header.read<std::uint8_t>();
    header.take(version >= 4 ? 2 : 1);  // Operations per instruction, and the default of is_stmt
    line_base_ = header.read<std::int8_t>();
    line_range_ = header.read<std::uint8_t>();
    opcode_base_ = header.read<std::uint8_t>();
    if (line_range_ == 0 || opcode_base_ == 0) throw Error("its line table is damaged");
    operand_counts_ = header.take(opcode_base_ - 1);

    const auto folders =
        version == 5 ? read_described_paths(elf, header) : read_listed_paths(header, false);
    const auto files =
        version == 5 ? read_described_paths(elf, header) : read_listed_paths(header, true);
    for (const auto& [path, folder] : files) {
      std::filesystem::path full;
      if (folder != 0 && !folders.empty()) full = folders[0].path;
      if (folder < folders.size()) full /= folders[folder].path;
      table.files.push_back((full / path).string());
    }
  }

  /// `start` is the unit's offset in its section, by which relocations are found.
  void run(Cursor& unit, std::uint64_t start,
           const std::map<std::uint64_t, Elf::Relocation>& relocations) {
    while (!unit.at_end()) {
      const auto opcode = unit.read<std::uint8_t>();
      if (opcode >= opcode_base_) {
        const unsigned step = opcode - opcode_base_;
        advance(step / line_range_);
        state_.line +=
            static_cast<std::uint64_t>(line_base_ + static_cast<int>(step % line_range_));
        add_row();
      } else if (static_cast<LineOpcode>(opcode) == LineOpcode::extended) {
        const auto size = unit.read_leb128();
        const auto relocation = relocations.find(start + unit.position() + 1);
        run_extended(Cursor(unit.take(size)),
                     relocation != relocations.end() ? relocation->second : Elf::Relocation{});
      } else {
        run_standard(unit, opcode);
      }
    }
  }

 private:
  struct State {
    std::uint64_t address = 0;
    std::uint64_t file = 1;
    std::uint64_t line = 1;
    std::uint64_t inlined_at = 0;
  };

  void advance(std::uint64_t instructions) { state_.address += instructions * instruction_size_; }

  void add_row() {
    const bool file_is_known = state_.file < table_.files.size() - first_file_;
    sequence_.rows.push_back({state_.address, file_is_known ? first_file_ + state_.file : 0,
                              static_cast<int>(state_.line),
                              state_.inlined_at <= sequence_.rows.size() ? state_.inlined_at : 0});
  }

  void run_standard(Cursor& unit, std::uint8_t opcode) {
    switch (static_cast<LineOpcode>(opcode)) {
      case LineOpcode::copy:
        add_row();
        break;
      case LineOpcode::advance_pc:
        advance(unit.read_leb128());
        break;
      case LineOpcode::advance_line:
        state_.line += unit.read_leb128(true);
        break;
      case LineOpcode::set_file:
        state_.file = unit.read_leb128();
        break;
      case LineOpcode::const_add_pc:
        advance((255 - opcode_base_) / line_range_);
        break;
      case LineOpcode::fixed_advance_pc:
        state_.address += unit.read<std::uint16_t>();
        break;
      default:
        for (auto n = read_at<std::uint8_t>(operand_counts_, opcode - 1U); n > 0; --n)
          unit.read_leb128();
    }
  }

  void run_extended(Cursor operands, Elf::Relocation relocation) {
    switch (operands.read<ExtendedOpcode>()) {
      case ExtendedOpcode::end_sequence:
        sequence_.end = state_.address;
        if (!sequence_.rows.empty()) table_.sequences.push_back(std::move(sequence_));
        sequence_ = {};
        state_ = {};
        break;
      case ExtendedOpcode::set_address:
        state_.address = operands.read<std::uint64_t>() + relocation.addend;
        sequence_.symbol = relocation.symbol;
        break;
      case ExtendedOpcode::nvidia_inlined_call:
        state_.inlined_at = operands.read_leb128();
        break;
    }
  }

  LineTable& table_;
  std::size_t first_file_;
  unsigned instruction_size_ = 1;
  int line_base_ = 0;
  unsigned line_range_ = 1;
  unsigned opcode_base_ = 1;
  std::string_view operand_counts_;
  State state_;
  LineSequence sequence_;
};

}  // namespace

LineTable read_line_table(const Elf& elf, std::string_view section) {
  LineTable table;
  const auto relocations = elf.relocations(section);
  for (Cursor units(elf.contents(section)); !units.at_end();) {
    const auto size = units.read<std::uint32_t>();
    const auto start = units.position();
    Cursor unit(units.take(size));
    table.first_files[start - sizeof size] = table.files.size();
    if (size != 0) LineProgram(elf, unit, table).run(unit, start, relocations);
  }
  return table;
}

}  // namespace course::binary
