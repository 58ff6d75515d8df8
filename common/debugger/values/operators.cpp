#include "debugger/values/operators.hpp"

#include <algorithm>
#include <cmath>

#include "debugger/error.hpp"

namespace course::debugger {
namespace {

using enum Type::Kind;

Value address_of(const Value& value, const Type& type) {
  if (value.address) return make_value(pointer_to(type), *value.address);
  if (value.name.empty()) throw Error("Attempt to take address of value not located in memory.");
  throw Error("Address requested for identifier \"{}\", which is {}.", value.name,
              value.is_optimized_out() ? "optimized out" : "not in memory");
}

/// A number or a pointer. An array becomes a pointer to its first element.
Value scalar(const Value& value) {
  if (value.type->is(array)) return address_of(value, *value.type->plain().target);
  if (value.type->is_number() || value.type->is(pointer)) return value;
  throw Error("A value of type {} is not a number or a pointer.", spelling(*value.type));
}

const Type& promoted(const Type& type) {
  if (type.is(real)) return *builtin_type(type.size() == 8 ? "double" : "float");
  const bool is_small = type.size() < 4 || (type.is(enumeration) && type.size() == 4);
  return is_small ? integer_type(4, true) : integer_type(type.size(), type.plain().is_signed);
}

const Type& common_type(const Type& left, const Type& right) {
  const Type &a = promoted(left), &b = promoted(right);
  const auto rank = [](const Type& type) {
    return std::tuple(type.is(real), type.bytes, !type.is_signed);
  };
  return rank(a) < rank(b) ? b : a;
}

template <class T>
std::optional<Value> compared(std::string_view sign, T a, T b) {
  if (sign == "==") return make_truth(a == b);
  if (sign == "!=") return make_truth(a != b);
  if (sign == "<") return make_truth(a < b);
  if (sign == ">") return make_truth(a > b);
  if (sign == "<=") return make_truth(a <= b);
  if (sign == ">=") return make_truth(a >= b);
  return std::nullopt;
}

Value on_reals(std::string_view sign, const Type& type, double a, double b) {
  if (const auto truth = compared(sign, a, b)) return *truth;
  if (sign == "+") return make_real(type, a + b);
  if (sign == "-") return make_real(type, a - b);
  if (sign == "*") return make_real(type, a * b);
  if (sign == "/") return make_real(type, a / b);
  throw Error("Integer-only operation {} on a floating-point number.", sign);
}

Value on_integers(std::string_view sign, const Type& type, std::uint64_t a, std::uint64_t b) {
  // 128 bits hold both signed and unsigned operands, and no quotient overflows them.
  const auto widened = [&](std::uint64_t bits) {
    return type.is_signed ? __int128{static_cast<std::int64_t>(bits)} : __int128{bits};
  };
  if (const auto truth = compared(sign, widened(a), widened(b))) return *truth;
  if (sign == "/" || sign == "%") {
    if (b == 0) throw Error("Division by zero");
    return make_value(type, sign == "/" ? widened(a) / widened(b) : widened(a) % widened(b));
  }
  if (sign == "<<" || sign == ">>") {
    if (b >= 8 * type.bytes) throw Error("The shift count is negative, or too large for the type.");
    return make_value(type, sign == "<<" ? a << b : widened(a) >> b);
  }
  return make_value(type, sign == "+"   ? a + b
                          : sign == "-" ? a - b
                          : sign == "*" ? a * b
                          : sign == "&" ? a & b
                          : sign == "|" ? a | b
                                        : a ^ b);
}

Value on_pointers(std::string_view sign, const Value& left, const Value& right, Context& context) {
  if (left.type->is(real) || right.type->is(real))
    throw Error("A pointer and a floating-point number do not go together.");
  const std::uint64_t a = bits_of(left, context), b = bits_of(right, context);
  if (const auto truth = compared(sign, a, b)) return *truth;
  if (!left.type->is(pointer) && sign == "+") return on_pointers(sign, right, left, context);
  if (left.type->is(pointer)) {
    const std::size_t step = std::max<std::size_t>(left.type->plain().target->size(), 1);
    if (sign == "-" && right.type->is(pointer))
      return on_integers("/", integer_type(8, true), a - b, step);
    if ((sign == "+" || sign == "-") && !right.type->is(pointer))
      return make_value(*left.type, sign == "+" ? a + b * step : a - b * step);
  }
  throw Error("The operator {} does not work on these pointers.", sign);
}

Value indexed(const Value& base, const Value& index, Context& context) {
  if (!index.type->is_integral()) throw Error("An index must be an integer.");
  if (!base.type->is(array) && !base.type->is(pointer))
    throw Error("cannot subscript something of type `{}'", spelling(*base.type));
  if (base.type->is(pointer) || base.address)
    return apply_unary("*", on_pointers("+", scalar(base), index, context), context);
  const std::uint64_t position = bits_of(index, context);
  if (position >= base.type->plain().count) throw Error("no such vector element");
  return element_of(base, position);
}

Value repeated(const Value& first, const Value& count, Context& context) {
  if (!first.address) throw Error("Only values in memory can be extended with '@'.");
  const auto length =
      count.type->is_integral() ? static_cast<std::int64_t>(bits_of(count, context)) : 0;
  if (length <= 0 || length > INT32_MAX) throw Error("Invalid number {} of repetitions.", length);
  return {.type = &array_of(*first.type, length), .address = first.address};
}

}  // namespace

bool is_true(const Value& value, Context& context) {
  return value.type->is(real) ? real_of(value, context) != 0 : bits_of(scalar(value), context) != 0;
}

Value make_truth(bool truth) {
  static const Type& type = *builtin_type("bool");
  return make_value(type, truth ? 1 : 0);
}

Value apply_cast(const Type& type, const Value& value, Context& context) {
  if (!type.is_number() && !type.is(pointer)) throw Error("Invalid cast.");
  const Value from = scalar(value);
  if (type.is(boolean)) return make_truth(is_true(from, context));
  if (type.is(real)) return make_real(type, real_of(from, context));
  if (!from.type->is(real)) return make_value(type, bits_of(from, context));
  // A GPU saturates, and makes 0 of a NaN.
  const double number = real_of(from, context);
  const int width = static_cast<int>(8 * std::min<std::size_t>(type.size(), 8));
  const __int128 end = __int128{1} << (type.plain().is_signed ? width - 1 : width);
  const auto whole =
      static_cast<__int128>(std::isnan(number) ? 0 : std::clamp(number, -1e30, 1e30));
  return make_value(type, std::clamp<__int128>(whole, type.plain().is_signed ? -end : 0, end - 1));
}

Value apply_unary(std::string_view sign, const Value& operand, Context& context) {
  if (sign == "&") return address_of(operand, *operand.type);
  if (sign == "!") return make_truth(!is_true(operand, context));
  if (sign == "*") {
    if (operand.type->is(array) && !operand.address) return element_of(operand, 0);
    const Type& type = operand.type->plain();
    if ((type.kind != pointer && type.kind != array) || type.target->is(nothing))
      throw Error("Attempt to take contents of a non-pointer value.");
    return {.type = type.target, .address = bits_of(scalar(operand), context)};
  }
  if (!operand.type->is_number()) throw Error("The operand of {} must be a number.", sign);
  if (sign == "isnan") return make_truth(std::isnan(real_of(operand, context)));
  if (sign == "isinf") return make_truth(std::isinf(real_of(operand, context)));
  const Type& type = promoted(*operand.type);
  if (sign == "~")
    return apply_binary("^", operand, make_value(integer_type(type.bytes, true), -1), context);
  const bool negates = sign == "-" || (sign == "abs" && real_of(operand, context) < 0);
  if (!negates) return apply_cast(type, operand, context);
  return type.is(real) ? make_real(type, -real_of(operand, context))
                       : make_value(type, -bits_of(operand, context));
}

Value apply_binary(std::string_view sign, const Value& left, const Value& right, Context& context) {
  if (sign == "[]") return indexed(left, right, context);
  if (sign == "@") return repeated(left, right, context);
  const Value a = scalar(left), b = scalar(right);
  if (a.type->is(pointer) || b.type->is(pointer)) return on_pointers(sign, a, b, context);
  const bool shifts = (sign == "<<" || sign == ">>") && !b.type->is(real);
  const Type& type = shifts ? promoted(*a.type) : common_type(*a.type, *b.type);
  const Value x = apply_cast(type, a, context), y = shifts ? b : apply_cast(type, b, context);
  return type.is(real) ? on_reals(sign, type, real_of(x, context), real_of(y, context))
                       : on_integers(sign, type, bits_of(x, context), bits_of(y, context));
}

}  // namespace course::debugger
