#include "binary/debug_entries.hpp"

#include "binary/bytes.hpp"

#include <unordered_map>

namespace course::binary {
namespace {

// The numbers below are those of the DWARF 5 standard, sections 7.5.4, 7.5.6, 7.7.1 and 7.25.
enum class DebugAttribute : std::uint16_t {
  location = 0x02,
  name = 0x03,
  byte_size = 0x0B,
  stmt_list = 0x10,
  low_pc = 0x11,
  high_pc = 0x12,
  upper_bound = 0x2F,
  abstract_origin = 0x31,
  count = 0x37,
  data_member_location = 0x38,
  frame_base = 0x40,
  specification = 0x47,
  type = 0x49,
  ranges = 0x55,
  call_file = 0x58,
  call_line = 0x59,
};
enum class AttributeForm : std::uint16_t {
  addr = 0x01,
  block2 = 0x03,
  block4 = 0x04,
  data2 = 0x05,
  data4 = 0x06,
  data8 = 0x07,
  string = 0x08,
  block = 0x09,
  block1 = 0x0A,
  data1 = 0x0B,
  flag = 0x0C,
  sdata = 0x0D,
  strp = 0x0E,
  udata = 0x0F,
  ref_addr = 0x10,
  ref1 = 0x11,
  ref2 = 0x12,
  ref4 = 0x13,
  ref8 = 0x14,
  ref_udata = 0x15,
  sec_offset = 0x17,
  exprloc = 0x18,
  flag_present = 0x19,
  data16 = 0x1E,
  line_strp = 0x1F,
  ref_sig8 = 0x20,
  implicit_const = 0x21,
};
enum class LocationOperation : std::uint8_t { addr = 0x03, fbreg = 0x91, call_frame_cfa = 0x9C };
enum class RangeListEntry : std::uint8_t {
  end_of_list = 0,
  offset_pair = 4,
  base_address = 5,
  start_end = 6,
  start_length = 7,
};
constexpr std::uint8_t compile_unit_type = 1;

struct Abbreviation {
  struct Field {
    DebugAttribute attribute;
    AttributeForm form;
    std::uint64_t implicit_value;
  };
  DebugTag tag{};
  bool has_children = false;
  std::vector<Field> fields;
};

struct AttributeValue {
  enum class Class { other, constant, address, reference, section_offset, text, expression };
  Class is = Class::other;
  std::uint64_t number = 0;
  std::string_view bytes;
};

std::unordered_map<std::uint64_t, Abbreviation> read_abbreviations(std::string_view section,
                                                                   std::uint64_t offset) {
  std::unordered_map<std::uint64_t, Abbreviation> abbreviations;
  Cursor cursor(section);
  cursor.take(offset);
  while (const std::uint64_t code = cursor.read_leb128()) {
    Abbreviation& abbreviation = abbreviations[code];
    abbreviation.tag = static_cast<DebugTag>(cursor.read_leb128());
    abbreviation.has_children = cursor.read<std::uint8_t>() != 0;
    while (true) {
      const auto attribute = static_cast<DebugAttribute>(cursor.read_leb128());
      const auto form = static_cast<AttributeForm>(cursor.read_leb128());
      if (attribute == DebugAttribute{}) break;
      abbreviation.fields.push_back(
          {attribute, form, form == AttributeForm::implicit_const ? cursor.read_leb128(true) : 0});
    }
  }
  return abbreviations;
}

/// Reads the entries of one compilation unit.
class DebugUnit {
 public:
  /// `start` is the offset of the unit's length, and `contents` is what follows that.
  DebugUnit(const Elf& elf, std::uint64_t start, std::string_view contents)
      : elf_(elf), strings_(elf.contents(".debug_str")), start_(start), cursor_(contents) {}

  void read_into(std::vector<DebugEntry>& entries) {
    version_ = cursor_.read<std::uint16_t>();
    if (version_ == 5) {
      if (cursor_.read<std::uint8_t>() != compile_unit_type) return;
      cursor_.take(1);  // The size of an address
    } else if (version_ != 4) {
      return;
    }
    const auto abbreviations =
        read_abbreviations(elf_.contents(".debug_abbrev"), cursor_.read<std::uint32_t>());
    if (version_ == 4) cursor_.take(1);

    std::vector<std::size_t> open;
    while (!cursor_.at_end()) {
      const std::uint64_t offset = start_ + sizeof(std::uint32_t) + cursor_.position();
      const std::uint64_t code = cursor_.read_leb128();
      if (code == 0) {
        if (open.empty()) continue;
        entries[open.back()].end = entries.size();
        open.pop_back();
        continue;
      }
      const auto abbreviation = abbreviations.find(code);
      if (abbreviation == abbreviations.end()) throw Error("its debug information is damaged");
      DebugEntry entry{.offset = offset, .end = entries.size() + 1};
      read_entry(abbreviation->second, entry, open.empty());
      if (abbreviation->second.has_children) open.push_back(entries.size());
      entries.push_back(std::move(entry));
    }
  }

 private:
  using Class = AttributeValue::Class;

  AttributeValue read_value(const Abbreviation::Field& field) {
    using enum AttributeForm;
    switch (field.form) {
      case addr:
        return {Class::address, cursor_.read<std::uint64_t>()};
      case data1:
      case flag:
        return {Class::constant, cursor_.read<std::uint8_t>()};
      case data2:
        return {Class::constant, cursor_.read<std::uint16_t>()};
      case data4:
        return {Class::constant, cursor_.read<std::uint32_t>()};
      case data8:
        return {Class::constant, cursor_.read<std::uint64_t>()};
      case sdata:
      case udata:
        return {Class::constant, cursor_.read_leb128(field.form == sdata)};
      case implicit_const:
        return {Class::constant, field.implicit_value};
      case ref1:
        return {Class::reference, start_ + cursor_.read<std::uint8_t>()};
      case ref2:
        return {Class::reference, start_ + cursor_.read<std::uint16_t>()};
      case ref4:
        return {Class::reference, start_ + cursor_.read<std::uint32_t>()};
      case ref8:
        return {Class::reference, start_ + cursor_.read<std::uint64_t>()};
      case ref_udata:
        return {Class::reference, start_ + cursor_.read_leb128()};
      case ref_addr:
        return {Class::reference, cursor_.read<std::uint32_t>()};
      case sec_offset:
        return {Class::section_offset, cursor_.read<std::uint32_t>()};
      case string:
        return {Class::text, 0, cursor_.read_string()};
      case strp:
        return {Class::text, 0, string_at(strings_, cursor_.read<std::uint32_t>())};
      case exprloc:
      case block:
        return {Class::expression, 0, cursor_.take(cursor_.read_leb128())};
      case block1:
        return skip(cursor_.read<std::uint8_t>());
      case block2:
        return skip(cursor_.read<std::uint16_t>());
      case block4:
        return skip(cursor_.read<std::uint32_t>());
      case flag_present:
        return {};
      case line_strp:
        return skip(4);
      case ref_sig8:
        return skip(8);
      case data16:
        return skip(16);
    }
    throw Error("its debug information uses a form that is not known");
  }

  AttributeValue skip(std::uint64_t bytes) {
    cursor_.take(bytes);
    return {};
  }

  void read_entry(const Abbreviation& abbreviation, DebugEntry& entry, bool is_unit) {
    entry.tag = abbreviation.tag;
    AttributeValue low, high, ranges;
    for (const Abbreviation::Field& field : abbreviation.fields) {
      const AttributeValue value = read_value(field);
      if (field.attribute == DebugAttribute::low_pc) low = value;
      if (field.attribute == DebugAttribute::high_pc) high = value;
      if (field.attribute == DebugAttribute::ranges) ranges = value;
      if (field.attribute == DebugAttribute::stmt_list) line_unit_ = value.number;
      take_attribute(field.attribute, value, entry);
    }
    entry.call.line_unit = static_cast<std::uint32_t>(line_unit_);
    if (is_unit) {
      base_address_ = low.number;
    } else if (ranges.is == Class::section_offset) {
      entry.code = version_ == 5 ? read_range_list(ranges.number) : read_ranges(ranges.number);
    } else if (low.is == Class::address) {
      entry.code = {{low.number, high.number + (high.is == Class::constant ? low.number : 0)}};
    }
  }

  static void take_attribute(DebugAttribute attribute, const AttributeValue& value,
                             DebugEntry& entry) {
    using enum DebugAttribute;
    if (value.is == Class::constant) {
      if (attribute == byte_size) entry.bytes = value.number;
      if (attribute == upper_bound) entry.count = value.number + 1;
      if (attribute == count) entry.count = value.number;
      if (attribute == data_member_location) entry.position = value.number;
      if (attribute == call_file) entry.call.file = static_cast<std::uint32_t>(value.number);
      if (attribute == call_line) entry.call.line = static_cast<int>(value.number);
    } else if (value.is == Class::reference) {
      if (attribute == type) entry.type = value.number;
      if (attribute == abstract_origin || attribute == specification) entry.origin = value.number;
    } else if (value.is == Class::text) {
      if (attribute == name) entry.name = value.bytes;
    } else if (value.is == Class::expression && !value.bytes.empty()) {
      if (attribute == location) read_location(Cursor(value.bytes), entry);
      if (attribute == frame_base) {
        entry.frame_base_is_cfa =
            read_at<LocationOperation>(value.bytes, 0) == LocationOperation::call_frame_cfa;
      }
    }
  }

  /// Understands the expressions that are one operation long.
  static void read_location(Cursor expression, DebugEntry& entry) {
    const auto operation = expression.read<LocationOperation>();
    if (operation != LocationOperation::addr && operation != LocationOperation::fbreg) return;
    const bool is_fixed = operation == LocationOperation::addr;
    const auto position =
        is_fixed ? expression.read<std::uint64_t>() : expression.read_leb128(true);
    if (!expression.at_end()) return;
    entry.position = position;
    entry.storage = is_fixed ? DebugEntry::Storage::fixed : DebugEntry::Storage::frame;
  }

  [[nodiscard]] std::vector<CodeSpan> read_range_list(std::uint64_t offset) const {
    Cursor list(elf_.contents(".debug_rnglists"));
    list.take(offset);
    std::vector<CodeSpan> spans;
    for (std::uint64_t base = base_address_;;) {
      switch (list.read<RangeListEntry>()) {
        case RangeListEntry::end_of_list:
          return spans;
        case RangeListEntry::base_address:
          base = list.read<std::uint64_t>();
          break;
        case RangeListEntry::offset_pair:
          spans.push_back({base + list.read_leb128(), base + list.read_leb128()});
          break;
        case RangeListEntry::start_end:
          spans.push_back({list.read<std::uint64_t>(), list.read<std::uint64_t>()});
          break;
        case RangeListEntry::start_length:
          spans.push_back({list.read<std::uint64_t>(), list.read_leb128()});
          spans.back().end += spans.back().begin;
          break;
        default:
          throw Error("its debug information has a kind of range that is not known");
      }
    }
  }

  /// The same before version 5.
  [[nodiscard]] std::vector<CodeSpan> read_ranges(std::uint64_t offset) const {
    Cursor list(elf_.contents(".debug_ranges"));
    list.take(offset);
    std::vector<CodeSpan> spans;
    for (std::uint64_t base = base_address_;;) {
      const auto span = list.read<CodeSpan>();
      if (span.begin == 0 && span.end == 0) return spans;
      if (span.begin == UINT64_MAX) {
        base = span.end;
      } else {
        spans.push_back({base + span.begin, base + span.end});
      }
    }
  }

  const Elf& elf_;
  std::string_view strings_;
  std::uint64_t start_;
  Cursor cursor_;
  unsigned version_ = 0;
  std::uint64_t base_address_ = 0, line_unit_ = 0;
};

}  // namespace

std::vector<DebugEntry> read_debug_entries(const Elf& elf) {
  std::vector<DebugEntry> entries;
  for (Cursor units(elf.contents(".debug_info")); !units.at_end();) {
    const std::uint64_t start = units.position();
    const std::string_view contents = units.take(units.read<std::uint32_t>());
    if (!contents.empty()) DebugUnit(elf, start, contents).read_into(entries);
  }
  return entries;
}

}  // namespace course::binary
