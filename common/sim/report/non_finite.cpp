// The words for a NaN or an infinity that reached memory.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/report/draft.hpp"

namespace course::sim {
namespace {

std::string number(double value) {
  return std::isnan(value) ? "NaN" : fmt::format("{:.7g}", value);
}

const char* type_name(FloatFormat format) {
  if (format == FloatFormat::f64) return "double";
  if (format == FloatFormat::f32) return "float";
  return format == FloatFormat::f16 || format == FloatFormat::f16x2 ? "half" : "bfloat16";
}

/// "1 / 0", "the square root of -2".
std::string computation(const NonFinite& value) {
  const std::string a = number(value.operands[0]), b = number(value.operands[1]);
  switch (value.operation) {
    case FloatOperation::add:
      return fmt::format("{} + {}", a, b);
    case FloatOperation::subtract:
      return fmt::format("{} - {}", a, b);
    case FloatOperation::multiply:
      return fmt::format("{} * {}", a, b);
    case FloatOperation::multiply_add:
      return fmt::format("{} * {} + {}", a, b, number(value.operands[2]));
    case FloatOperation::divide:
      return fmt::format("{} / {}", a, b);
    case FloatOperation::reciprocal:
      return "1 / " + a;
    case FloatOperation::square_root:
      return "the square root of " + a;
    case FloatOperation::reciprocal_root:
      return "the reciprocal square root of " + a;
    case FloatOperation::power_of_two:
      return "2 to the power of " + a;
    case FloatOperation::exponential:
      return "the exponential of " + a;
    case FloatOperation::binary_logarithm:
    case FloatOperation::logarithm:
      return "the logarithm of " + a;
    case FloatOperation::convert:
      return fmt::format("converting {} to {}", value.operand_count > 0 ? a : "an integer",
                         type_name(value.format));
    case FloatOperation::other_function:
      return fmt::format("a function of the math library, given {},",
                         value.operand_count > 1 ? a + " and " + b : a);
    default:
      return "a function of the math library";
  }
}

std::string cure_for(const NonFinite& value) {
  using enum FloatOperation;
  const FloatOperation operation = value.operation;
  if (operation == other_function || operation == unknown_function)
    return "Check that its arguments are in its domain, and that its result fits the type.";
  if (std::ranges::any_of(value.operands, [](double operand) { return std::isinf(operand); }))
    return "Handle the case in which the operand is infinite, such as a row that is all masked.";
  if (operation == exponential || operation == power_of_two)
    return "Keep the exponent small. A softmax does so by subtracting the largest value first.";
  if (operation == logarithm || operation == binary_logarithm)
    return "A logarithm needs an argument above 0: test it, or give it a small lower bound.";
  if (operation == square_root || (operation == reciprocal_root && value.operands[0] < 0))
    return "Rounding can take a difference below 0, so clamp the argument, as in fmaxf(x, 0). "
           "acosf and asinf take such a root inside: keep their argument between -1 and 1.";
  const double divisor = value.operands[operation == divide ? 1 : 0];
  if ((operation == divide || operation == reciprocal || operation == reciprocal_root) &&
      divisor == 0)
    return "Test for a divisor of 0, or add a small epsilon to it.";
  return fmt::format("The result is too large for a {}: scale the values down{}.",
                     type_name(value.format),
                     value.format == FloatFormat::f64 ? "" : ", or use a wider type");
}

}  // namespace

Finding put_into_words(Draft draft, const NonFinite& value) {
  draft.blame(draft.site(value.stored_at).location);
  const char* stored = std::isnan(value.result) ? "It is" : "It, or a NaN made from it, is";
  return draft.finish(
      FindingKind::non_finite,
      fmt::format("At {}, {} gives {} in {} of {}. {} stored at {}.", draft.line(draft.actor.site),
                  computation(value), number(value.result), name_of(draft.actor, draft.launch),
                  draft.launch.kernel->name, stored, draft.line(value.stored_at)),
      cure_for(value));
}

}  // namespace course::sim
