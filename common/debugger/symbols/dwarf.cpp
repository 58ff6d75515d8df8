// Reads DWARF with libdw.
#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <climits>
#include <memory>
#include <optional>
#include <span>

#include "debugger/error.hpp"
#include "debugger/symbols/debug_sections.hpp"
#include "debugger/symbols/module.hpp"

namespace course::debugger {
namespace {

std::string text_attribute(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  const char* const text = dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
  return text != nullptr ? text : "";
}

/// nvcc mangles the names of types and enumerators that are inside something.
std::string name_of_entry(Dwarf_Die& entry) {
  const std::string name = text_attribute(entry, DW_AT_name);
  return name.starts_with("_Z") ? qualified_name(name) : name;
}

std::optional<std::uint64_t> number_attribute(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&entry, name, &attribute), &number) != 0) return {};
  return number;
}

std::vector<Dwarf_Die> children_of(Dwarf_Die& entry) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int end = dwarf_child(&entry, &child); end == 0; end = dwarf_siblingof(&child, &child))
    children.push_back(child);
  return children;
}

/// The number of a PTX register is its name, as big-endian text.
std::string register_name(std::uint64_t number) {
  std::string name;
  for (; number != 0; number >>= 8) name.insert(name.begin(), static_cast<char>(number));
  return name;
}

class DwarfReader {
 public:
  DwarfReader(const std::vector<std::string>& variables, const std::vector<std::string>& files,
              DebugInfo& info)
      : variables_(variables), files_(files), info_(info) {}

  /// Reads what an entry holds. `scope` is null outside functions.
  void read_children(Dwarf_Die& entry, Scope* scope) {
    for (Dwarf_Die& child : children_of(entry)) {
      switch (const int tag = dwarf_tag(&child)) {
        case DW_TAG_subprogram:
          read_scope(child, Scope::Kind::function, nullptr);
          break;
        case DW_TAG_inlined_subroutine:
          read_scope(child, Scope::Kind::inlined, scope);
          break;
        case DW_TAG_lexical_block:
          read_scope(child, Scope::Kind::block, scope);
          break;
        case DW_TAG_variable:
        case DW_TAG_formal_parameter:
          (scope != nullptr ? scope->variables : info_.globals)
              .push_back({text_attribute(child, DW_AT_name), &type_of(child),
                          tag == DW_TAG_formal_parameter, homes_of(child)});
          break;
        case DW_TAG_namespace:
          read_children(child, scope);
          break;
        default:
          read_type(child);
      }
    }
  }

 private:
  using Kind = Type::Kind;

  void read_scope(Dwarf_Die& entry, Scope::Kind kind, Scope* parent) {
    Dwarf_Addr low = 0, high = 0;
    const bool has_code = dwarf_lowpc(&entry, &low) == 0 && dwarf_highpc(&entry, &high) == 0;
    if (!has_code || (parent == nullptr && kind != Scope::Kind::function)) return;
    Scope& scope = (parent != nullptr ? parent->children : info_.functions).emplace_back();
    scope.kind = kind;
    scope.parent = parent;
    scope.range = {static_cast<int>(low), static_cast<int>(high)};
    if (kind != Scope::Kind::block) {
      for (const unsigned name : {DW_AT_MIPS_linkage_name, DW_AT_linkage_name, DW_AT_name}) {
        if (scope.symbol.empty()) scope.symbol = text_attribute(entry, name);
      }
      scope.result = &type_of(entry);
      scope.declared_at = location_of(entry, DW_AT_decl_file, DW_AT_decl_line);
      scope.called_at = location_of(entry, DW_AT_call_file, DW_AT_call_line);
    }
    read_children(entry, &scope);
  }

  model::Location location_of(Dwarf_Die& entry, unsigned file, unsigned line) const {
    const std::uint64_t index = number_attribute(entry, file).value_or(0);
    return {index < files_.size() ? files_[index] : "",
            static_cast<int>(number_attribute(entry, line).value_or(0))};
  }

  std::vector<Variable::Home> homes_of(Dwarf_Die& entry) const {
    using Step = LocationStep::Kind;
    if (const auto constant = number_attribute(entry, DW_AT_const_value))
      return {{{0, INT_MAX}, {{Step::number, *constant}, {Step::is_value}}}};
    std::vector<Variable::Home> homes;
    Dwarf_Attribute attribute;
    if (dwarf_attr(&entry, DW_AT_location, &attribute) == nullptr) return homes;
    Dwarf_Addr base = 0, begin = 0, end = 0;
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    for (std::ptrdiff_t next = 0; (next = dwarf_getlocations(&attribute, next, &base, &begin, &end,
                                                             &operations, &count)) > 0;) {
      homes.push_back(
          {{static_cast<int>(begin), static_cast<int>(std::min<Dwarf_Addr>(end, INT_MAX))},
           steps_of({operations, count})});
    }
    return homes;
  }

  [[nodiscard]] std::vector<LocationStep> steps_of(std::span<const Dwarf_Op> operations) const {
    using Step = LocationStep::Kind;
    std::vector<LocationStep> steps;
    for (const auto& [atom, number, second, offset] : operations) {
      if (atom == DW_OP_regx) {
        steps.push_back({Step::in_register, 0, register_name(number)});
      } else if (atom == DW_OP_bregx) {
        steps.push_back({Step::register_plus, second, register_name(number)});
      } else if (atom == DW_OP_addr && number - first_variable_address < variables_.size()) {
        steps.push_back({Step::address_of, 0, variables_[number - first_variable_address]});
      } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
        steps.push_back({Step::number, number});
      } else if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
        steps.push_back({Step::number, static_cast<std::uint64_t>(atom - DW_OP_lit0)});
      } else if (atom == DW_OP_plus_uconst) {
        steps.push_back({Step::plus, number});
      } else if (atom == DW_OP_deref) {
        steps.push_back({Step::load});
      } else if (atom == DW_OP_stack_value) {
        steps.push_back({Step::is_value});
      } else {
        return {};
      }
    }
    return steps;
  }

  const Type& type_of(Dwarf_Die& entry) {
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    if (dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &attribute), &type) == nullptr)
      return *builtin_type("void");
    return read_type(type);
  }

  const Type& read_type(Dwarf_Die& entry) {
    const Type*& known = types_[dwarf_dieoffset(&entry)];
    if (known != nullptr) return *known;
    Type& type = add_type({.name = name_of_entry(entry),
                           .bytes = number_attribute(entry, DW_AT_byte_size).value_or(0)});
    known = &type;
    describe(entry, type);
    // These are structs around 16 bits, which cuda-gdb shows as numbers too.
    if (type.name == "__half" || type.name == "__nv_bfloat16") type = *builtin_type(type.name);
    if (!type.name.empty() && type.kind != Kind::qualified) info_.types.emplace(type.name, &type);
    return type;
  }

  void describe(Dwarf_Die& entry, Type& type) {
    switch (const int tag = dwarf_tag(&entry)) {
      case DW_TAG_base_type:
        return describe_base_type(entry, type);
      case DW_TAG_pointer_type:
        type = {.kind = Kind::pointer, .bytes = 8, .target = &type_of(entry)};
        return;
      case DW_TAG_reference_type:
      case DW_TAG_rvalue_reference_type:
        type = {.kind = Kind::reference, .bytes = 8, .target = &type_of(entry)};
        return;
      case DW_TAG_typedef:
        type = {.kind = Kind::alias, .name = type.name, .target = &type_of(entry)};
        return;
      case DW_TAG_const_type:
      case DW_TAG_volatile_type:
      case DW_TAG_restrict_type:
        type = {.kind = Kind::qualified,
                .name = tag == DW_TAG_const_type      ? "const"
                        : tag == DW_TAG_volatile_type ? "volatile"
                                                      : "restrict",
                .target = &type_of(entry)};
        return;
      case DW_TAG_array_type:
        return describe_array(entry, type);
      case DW_TAG_enumeration_type:
        return describe_enumeration(entry, type);
      case DW_TAG_structure_type:
      case DW_TAG_class_type:
      case DW_TAG_union_type:
        type.is_union = tag == DW_TAG_union_type;
        return describe_record(entry, type);
      default:
        type = *builtin_type("void");
    }
  }

  static void describe_base_type(Dwarf_Die& entry, Type& type) {
    const std::uint64_t encoding = number_attribute(entry, DW_AT_encoding).value_or(0);
    type.is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    type.kind = encoding == DW_ATE_float     ? Kind::real
                : encoding == DW_ATE_boolean ? Kind::boolean
                : type.bytes == 1            ? Kind::character
                                             : Kind::integer;
  }

  void describe_array(Dwarf_Die& entry, Type& type) {
    const Type* array = &type_of(entry);
    std::vector<Dwarf_Die> dimensions = children_of(entry);
    std::ranges::reverse(dimensions);
    for (Dwarf_Die& dimension : dimensions) {
      const auto last = number_attribute(dimension, DW_AT_upper_bound);
      array = &array_of(*array,
                        last ? *last + 1 : number_attribute(dimension, DW_AT_count).value_or(0));
    }
    type = *array;
  }

  void describe_enumeration(Dwarf_Die& entry, Type& type) {
    type.kind = Kind::enumeration;
    for (Dwarf_Die& child : children_of(entry)) {
      const auto value =
          static_cast<std::int64_t>(number_attribute(child, DW_AT_const_value).value_or(0));
      type.is_signed = type.is_signed || value < 0;
      type.enumerators.emplace_back(name_of_entry(child), value);
      info_.enumerators.emplace(type.enumerators.back().first, &type);
    }
  }

  void describe_record(Dwarf_Die& entry, Type& type) {
    type.kind = Kind::record;
    for (Dwarf_Die& child : children_of(entry)) {
      if (dwarf_tag(&child) != DW_TAG_member || dwarf_hasattr(&child, DW_AT_declaration) != 0)
        continue;
      Member member{text_attribute(child, DW_AT_name), &type_of(child), offset_of(child)};
      if (const auto bits = number_attribute(child, DW_AT_bit_size)) {
        // DWARF 2 counts from the highest bit.
        member.bits = *bits;
        member.first_bit = 8 * number_attribute(child, DW_AT_byte_size).value_or(0) - *bits -
                           number_attribute(child, DW_AT_bit_offset).value_or(0);
      }
      type.members.push_back(std::move(member));
    }
  }

  static std::size_t offset_of(Dwarf_Die& member) {
    Dwarf_Attribute attribute;
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    dwarf_getlocation(dwarf_attr(&member, DW_AT_data_member_location, &attribute), &operations,
                      &count);
    return count == 1 ? operations->number : 0;
  }

  const std::vector<std::string>& variables_;
  const std::vector<std::string>& files_;
  DebugInfo& info_;
  std::map<Dwarf_Off, const Type*> types_;
};

}  // namespace

DebugInfo read_debug_info(std::string_view ptx, const std::vector<std::string>& files) {
  DebugInfo info;
  DebugSections sections = assemble_debug_sections(ptx);
  if (sections.elf.empty()) return info;
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(
      elf_memory(sections.elf.data(), sections.elf.size()), elf_end);
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(
      dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr), dwarf_end);
  if (!dwarf) throw Error("The debug information cannot be read: {}.", dwarf_errmsg(-1));

  DwarfReader reader(sections.variables, files, info);
  Dwarf_Die entry;
  for (Dwarf_CU* unit = nullptr;
       dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &entry, nullptr) == 0;) {
    reader.read_children(entry, nullptr);
  }
  return info;
}

}  // namespace course::debugger
