#include "replay/base/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "sim/program/floats.hpp"
#include "support/text.hpp"

namespace course::replay {
namespace {

using ptx::Type;

struct TypeNames {
  Type type;
  std::string_view in_ptx, in_cpp;
};

constexpr auto type_names = std::to_array<TypeNames>({
    {Type::pred, "pred", "bool"},
    {Type::b8, "b8", "char"},
    {Type::b16, "b16", "short"},
    {Type::b32, "b32", "int"},
    {Type::b64, "b64", "long"},
    {Type::b128, "b128", "__int128"},
    {Type::u8, "u8", "uint8_t"},
    {Type::u16, "u16", "uint16_t"},
    {Type::u32, "u32", "unsigned"},
    {Type::u64, "u64", "uint64_t"},
    {Type::s8, "s8", "int8_t"},
    {Type::s16, "s16", "short"},
    {Type::s32, "s32", "int"},
    {Type::s64, "s64", "long"},
    {Type::f16, "f16", "half"},
    {Type::bf16, "bf16", "bfloat16"},
    {Type::f32, "f32", "float"},
    {Type::f64, "f64", "double"},
});

const TypeNames& names_of(Type type) {
  return *std::ranges::find(type_names, single(type), &TypeNames::type);
}

std::optional<ElementType> type_of_word(std::string_view word) {
  static const std::map<std::string_view, Type> types{
      {"float", Type::f32},    {"double", Type::f64},       {"half", Type::f16},
      {"__half", Type::f16},   {"nv_bfloat16", Type::bf16}, {"__nv_bfloat16", Type::bf16},
      {"bool", Type::u8},      {"char", Type::s8},          {"uchar", Type::u8},
      {"short", Type::s16},    {"ushort", Type::u16},       {"int", Type::s32},
      {"uint", Type::u32},     {"long", Type::s64},         {"ulong", Type::u64},
      {"longlong", Type::s64}, {"ulonglong", Type::u64},    {"size_t", Type::u64},
      {"int8_t", Type::s8},    {"uint8_t", Type::u8},       {"int16_t", Type::s16},
      {"uint16_t", Type::u16}, {"int32_t", Type::s32},      {"uint32_t", Type::u32},
      {"int64_t", Type::s64},  {"uint64_t", Type::u64}};
  if (const auto found = types.find(word); found != types.end()) return ElementType{found->second};
  const auto vector = types.find(word.substr(0, word.size() - 1));
  if (vector == types.end() || word.back() < '1' || word.back() > '4') return std::nullopt;
  return ElementType{vector->second, static_cast<unsigned>(word.back() - '0')};
}

double value_of(std::uint64_t bits, Type type) {
  using sim::FloatFormat;
  return sim::float_value(bits, type == Type::f64    ? FloatFormat::f64
                                : type == Type::f32  ? FloatFormat::f32
                                : type == Type::bf16 ? FloatFormat::bf16
                                                     : FloatFormat::f16);
}

std::string single_text(std::uint64_t bits, Type type) {
  if (type == Type::pred) return (bits & 1) != 0 ? "true" : "false";
  if (is_float(type)) {
    const double value = value_of(bits, type);
    if (std::isnan(value)) return "NaN";
    if (type == Type::f64) return fmt::format("{}", value);
    return type == Type::f32 ? fmt::format("{}", static_cast<float>(value))
                             : fmt::format("{:.5g}", value);
  }
  const std::size_t unused = 64 - 8 * std::min<std::size_t>(ptx::size_of(type), 8);
  if (type >= Type::u8 && type <= Type::u64) return std::to_string(bits << unused >> unused);
  return std::to_string(static_cast<std::int64_t>(bits << unused) >> unused);
}

/// The bits of each of its numbers.
std::vector<std::uint64_t> split(const Number& number) {
  const std::size_t size = ptx::size_of(single(number.type));
  std::vector<std::uint64_t> each{number.bits};
  for (std::size_t at = size; size != 0 && at < number.bytes; at += size)
    each.push_back(number.bits >> 8 * at);
  return each;
}

}  // namespace

std::optional<ElementType> type_named(std::string_view text) {
  std::optional<ElementType> found;
  bool is_unsigned = false;
  for (const std::string& word : support::fields_of(text, " \t\n*&:")) {
    is_unsigned = is_unsigned || word == "unsigned";
    if (!found) found = type_of_word(word);
  }
  if (!is_unsigned) return found;
  const Type number = found ? found->number : Type::s32;
  if (!ptx::is_signed(number)) return found;
  constexpr int to_unsigned = static_cast<int>(Type::u8) - static_cast<int>(Type::s8);
  return ElementType{static_cast<Type>(static_cast<int>(number) + to_unsigned)};
}

Type untyped(std::size_t bytes) {
  return bytes == 1 ? Type::b8 : bytes == 2 ? Type::b16 : bytes == 4 ? Type::b32 : Type::b64;
}

Type single(Type type) {
  if (type == Type::tf32) return Type::f32;
  return type == Type::f16x2 ? Type::f16 : type == Type::bf16x2 ? Type::bf16 : type;
}

std::string_view ptx_name(Type type) { return names_of(type).in_ptx; }
std::string_view cpp_name(Type type) { return names_of(type).in_cpp; }

std::string Number::text() const {
  std::vector<std::string> texts;
  for (const std::uint64_t each : split(*this)) texts.push_back(single_text(each, single(type)));
  return texts.size() == 1 ? texts[0] : '{' + support::join(texts, ", ") + '}';
}

bool Number::has_nan() const {
  return is_float(type) && std::ranges::any_of(split(*this), [&](std::uint64_t each) {
           return std::isnan(value_of(each, single(type)));
         });
}

bool Number::has_infinity() const {
  return is_float(type) && std::ranges::any_of(split(*this), [&](std::uint64_t each) {
           return std::isinf(value_of(each, single(type)));
         });
}

}  // namespace course::replay
