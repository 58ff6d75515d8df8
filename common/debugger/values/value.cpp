#include "debugger/values/value.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "debugger/error.hpp"

namespace course::debugger {
namespace {

constexpr std::size_t largest_value = 1 << 20;

Value part_of(const Value& whole, const Type& type, std::size_t offset) {
  Value part{.type = &type, .name = whole.name};
  if (whole.address) part.address = *whole.address + offset;
  if (whole.bytes && offset + type.size() <= whole.bytes->data.size()) {
    const auto& [data, unset] = *whole.bytes;
    part.bytes = {data.substr(offset, type.size()),
                  unset.empty() ? "" : unset.substr(offset, type.size())};
  }
  return part;
}

std::uint64_t extended(std::uint64_t bits, unsigned width, bool is_signed) {
  const unsigned spare = 64 - width;
  return is_signed ? static_cast<std::int64_t>(bits << spare) >> spare : bits << spare >> spare;
}

double half_to_double(std::uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  const double size = exponent == 0    ? std::ldexp(fraction, -24)
                      : exponent != 31 ? std::ldexp(fraction + 1024, exponent - 25)
                      : fraction == 0  ? INFINITY
                                       : NAN;
  return (bits & 0x8000) != 0 ? -size : size;
}

}  // namespace

Value make_value(const Type& type, std::uint64_t bits) {
  std::string data(reinterpret_cast<const char*>(&bits), sizeof bits);
  data.resize(type.size());
  return {.type = &type, .bytes = Bytes{std::move(data)}};
}

Value make_real(const Type& type, double number) {
  if (type.size() == 8) return make_value(type, std::bit_cast<std::uint64_t>(number));
  if (type.size() != 4) throw Error("The debugger cannot convert to {}.", spelling(type));
  return make_value(type, std::bit_cast<std::uint32_t>(static_cast<float>(number)));
}

Value loaded(Value value, Context& context) {
  if (value.bytes || !value.address) return value;
  const std::size_t bytes = value.type->size();
  if (bytes > largest_value)
    throw Error("The value has {} bytes. Print a part of it, of at most {}.", bytes, largest_value);
  value.bytes = context.read(*value.address, bytes);
  return value;
}

Value referent(const Value& value, Context& context) {
  if (!value.type->is(Type::Kind::reference)) return value;
  return {.type = value.type->plain().target, .address = bits_of(value, context)};
}

Value element_of(const Value& array, std::size_t index) {
  const Type& element = *array.type->plain().target;
  return part_of(array, element, index * element.size());
}

Value member_of(const Value& record, const Member& member, Context& context) {
  Value value = part_of(record, *member.type, member.offset);
  if (member.bits == 0 || value.is_optimized_out()) return value;
  value = loaded(value, context);
  value.address.reset();
  if (value.bytes->unset.size() > member.first_bit / 8 &&
      value.bytes->unset[member.first_bit / 8] != 0)
    return value;
  value.bytes->unset.clear();
  return make_value(*member.type, extended(bits_of(value, context) >> member.first_bit % 64,
                                           member.bits, member.type->plain().is_signed));
}

std::optional<Value> find_member(const Value& record, std::string_view name, Context& context) {
  const auto& members = record.type->plain().members;
  if (const auto own = std::ranges::find(members, name, &Member::name); own != members.end())
    return member_of(record, *own, context);
  for (const Member& member : members) {
    if (!member.is_base() && !member.name.empty()) continue;
    if (auto found = find_member(member_of(record, member, context), name, context)) return found;
  }
  return std::nullopt;
}

std::uint64_t bits_of(const Value& value, Context& context) {
  const auto subject = [&] { return value.name.empty() ? "The value" : '"' + value.name + '"'; };
  if (value.is_optimized_out()) throw Error("{} has been optimized out.", subject());
  if (!value.bytes) return bits_of(loaded(value, context), context);
  const auto& [data, unset] = *value.bytes;
  if (unset.find('\1') != unset.npos) throw Error("{} has not been set yet.", subject());
  if (data.empty() || data.size() > 8)
    throw Error("The debugger cannot compute with {}.", spelling(*value.type));
  std::uint64_t bits = 0;
  std::memcpy(&bits, data.data(), data.size());
  return extended(bits, 8 * data.size(),
                  value.type->is_integral() && value.type->plain().is_signed);
}

double real_of(const Value& value, Context& context) {
  const Type& type = value.type->plain();
  const std::uint64_t bits = bits_of(value, context);
  if (type.kind != Type::Kind::real) {
    return type.is_signed ? static_cast<double>(static_cast<std::int64_t>(bits))
                          : static_cast<double>(bits);
  }
  if (type.bytes == 8) return std::bit_cast<double>(bits);
  if (type.name == "__half") return half_to_double(bits);
  return std::bit_cast<float>(static_cast<std::uint32_t>(type.bytes == 2 ? bits << 16 : bits));
}

}  // namespace course::debugger
