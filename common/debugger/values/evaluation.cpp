// Evaluates an expression's tree.
#include "debugger/error.hpp"
#include "debugger/values/expression.hpp"
#include "debugger/values/operators.hpp"
#include "support/scan.hpp"

namespace course::debugger {
namespace {

Value named_value(const std::string& name, Context& context) {
  auto value = context.find(name);
  if (!value) throw Error("No symbol \"{}\" in current context.", name);
  return std::move(*value);
}

Value earlier_value(std::string_view text, const History& history) {
  const bool counts_back = text.starts_with("$$");
  text.remove_prefix(counts_back ? 2 : 1);
  const auto given = support::take_number(text);
  const int number = counts_back ? history.last - given.value_or(1) : given.value_or(history.last);
  if (number > history.last || number < 1) throw Error("History has not yet reached ${}.", number);
  const auto found = history.values.find(number);
  if (found == history.values.end()) throw Error("${} is not from this run.", number);
  return found->second;
}

Value named_member(Value record, const std::string& name, Context& context) {
  if (record.type->is(Type::Kind::pointer)) record = apply_unary("*", record, context);
  if (!record.type->is(Type::Kind::record))
    throw Error("Attempt to extract a component of a value that is not a structure.");
  auto member = find_member(record, name, context);
  if (!member) throw Error("There is no member named {}.", name);
  return std::move(*member);
}

}  // namespace

Value evaluate(const Expression& expression, Context& context, const History& printed) {
  const auto operand = [&](std::size_t index) {
    return referent(evaluate(expression.operands[index], context, printed), context);
  };
  const std::string& text = expression.text;
  using enum Expression::Kind;
  switch (expression.kind) {
    case literal:
    case type:
      return expression.value;
    case name:
      return named_value(text, context);
    case history:
      return earlier_value(text, printed);
    case unary:
      return apply_unary(text, operand(0), context);
    case binary: {
      const Value left = operand(0);
      if (text != "&&" && text != "||") return apply_binary(text, left, operand(1), context);
      const bool truth = is_true(left, context);
      return make_truth(truth == (text == "||") ? truth : is_true(operand(1), context));
    }
    case conditional:
      return operand(is_true(operand(0), context) ? 1 : 2);
    case member:
      return named_member(operand(0), text, context);
    case cast:
      return apply_cast(*expression.value.type, operand(0), context);
    case size:
      break;
  }
  const Type& measured =
      expression.operands[0].kind == type ? *expression.operands[0].value.type : *operand(0).type;
  return make_value(integer_type(8, false), measured.size());
}

void require_names(const Expression& expression, Context& context) {
  if (expression.kind == Expression::Kind::name) named_value(expression.text, context);
  for (const Expression& operand : expression.operands) require_names(operand, context);
}

}  // namespace course::debugger
