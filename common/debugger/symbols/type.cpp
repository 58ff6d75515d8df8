#include "debugger/symbols/type.hpp"

#include <fmt/format.h>

#include <bit>
#include <deque>
#include <map>

#include "support/text.hpp"

namespace course::debugger {
namespace {

using Kind = Type::Kind;

std::map<std::string, const Type*, std::less<>> make_builtin_types() {
  std::map<std::string, const Type*, std::less<>> types;
  const auto add = [&](const std::string& name, Kind kind, std::size_t bytes, bool is_signed) {
    types[name] = &add_type({kind, name, bytes, is_signed});
  };
  add("void", Kind::nothing, 1, false);
  add("bool", Kind::boolean, 1, false);
  add("float", Kind::real, 4, true);
  add("double", Kind::real, 8, true);
  add("__half", Kind::real, 2, true);
  add("__nv_bfloat16", Kind::real, 2, true);
  types["half"] = types["__half"];
  const std::pair<std::string, std::size_t> integers[] = {
      {"char", 1}, {"short", 2}, {"int", 4}, {"long long", 8}, {"long", 8}};
  for (const auto& [name, bytes] : integers) {
    const Kind kind = bytes == 1 ? Kind::character : Kind::integer;
    add(name, kind, bytes, true);
    add("unsigned " + name, kind, bytes, false);
    types["signed " + name] = types[fmt::format("int{}_t", 8 * bytes)] = types[name];
    types[fmt::format("uint{}_t", 8 * bytes)] = types["unsigned " + name];
    if (name == "char" || name == "int") continue;
    types[name + " int"] = types[name];
    types["unsigned " + name + " int"] = types["unsigned " + name];
  }
  types["unsigned"] = types["unsigned int"];
  types["size_t"] = types["unsigned long"];

  for (const std::string element : {"int", "uint", "float", "double"}) {
    const Type* const part = types[element == "uint" ? "unsigned" : element];
    for (std::size_t count = 2; count <= 4; ++count) {
      Type& vector = add_type({Kind::record, element + std::to_string(count), count * part->bytes});
      for (std::size_t axis = 0; axis < count; ++axis)
        vector.members.push_back({{"xyzw"[axis]}, part, axis * part->bytes});
      types[vector.name] = &vector;
    }
  }
  return types;
}

std::string with_declarator(const std::string& start, const std::string& declarator) {
  return declarator.empty() ? start : start + " " + declarator;
}

}  // namespace

Type& add_type(Type type) {
  static std::deque<Type> types;
  return types.emplace_back(std::move(type));
}

const Type& pointer_to(const Type& target) {
  static std::map<const Type*, const Type*> known;
  const Type*& pointer = known[&target];
  if (pointer == nullptr)
    pointer = &add_type({.kind = Kind::pointer, .bytes = 8, .target = &target});
  return *pointer;
}

const Type& array_of(const Type& element, std::size_t count) {
  static std::map<std::pair<const Type*, std::size_t>, const Type*> known;
  const Type*& array = known[{&element, count}];
  if (array == nullptr)
    array = &add_type({.kind = Kind::array, .target = &element, .count = count});
  return *array;
}

const Type* builtin_type(std::string_view name) {
  static const auto types = make_builtin_types();
  const auto found = types.find(name);
  return found == types.end() ? nullptr : found->second;
}

const Type& integer_type(std::size_t bytes, bool is_signed) {
  static const Type* const types[4][2] = {{builtin_type("uint8_t"), builtin_type("int8_t")},
                                          {builtin_type("uint16_t"), builtin_type("int16_t")},
                                          {builtin_type("uint32_t"), builtin_type("int32_t")},
                                          {builtin_type("uint64_t"), builtin_type("int64_t")}};
  return *types[std::countr_zero(bytes | 8)][is_signed ? 1 : 0];
}

std::string spelling(const Type& type, const std::string& declarator) {
  switch (type.kind) {
    case Kind::pointer:
    case Kind::reference: {
      const std::string inner = (type.kind == Kind::pointer ? "*" : "&") + declarator;
      return spelling(*type.target, type.target->kind == Kind::array ? "(" + inner + ")" : inner);
    }
    case Kind::array:
      return spelling(*type.target, fmt::format("{}[{}]", declarator, type.count));
    case Kind::qualified:
      if (type.target->kind == Kind::pointer)
        return spelling(*type.target, with_declarator(" " + type.name, declarator));
      return type.name + " " + spelling(*type.target, declarator);
    default:
      return with_declarator(type.name.empty() ? "{...}" : type.name, declarator);
  }
}

std::string definition(const Type& type) {
  const Type& plain = type.plain();
  if (plain.kind == Kind::pointer || plain.kind == Kind::reference) {
    if (!plain.target->is(Kind::record)) return spelling(plain);
    return definition(*plain.target) + (plain.kind == Kind::pointer ? " *" : " &");
  }
  if (plain.kind == Kind::enumeration) {
    std::vector<std::string> names;
    std::int64_t expected = 0;
    for (const auto& [name, value] : plain.enumerators) {
      names.push_back(value == expected ? name : fmt::format("{} = {}", name, value));
      expected = value + 1;
    }
    return fmt::format("enum {} {{{}}}", plain.name, support::join(names, ", "));
  }
  if (plain.kind != Kind::record) return spelling(plain);
  std::string text = fmt::format("{} {} {{\n", plain.is_union ? "union" : "struct", plain.name);
  for (const Member& member : plain.members) {
    text += fmt::format("    {}{};\n", spelling(*member.type, member.name),
                        member.bits != 0 ? fmt::format(" : {}", member.bits) : "");
  }
  return text + "}";
}

}  // namespace course::debugger
