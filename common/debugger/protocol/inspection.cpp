#include "debugger/protocol/inspection.hpp"

#include <algorithm>

#include "debugger/error.hpp"
#include "debugger/values/format.hpp"
#include "debugger/values/operators.hpp"

namespace course::debugger {
namespace {

constexpr std::size_t most_children = 1024;
constexpr int most_examined = 1 << 16;

NamedValue named(std::string name, std::string expression, const Value& value, char format,
                 Context& context) {
  const Type& own = value.type->plain();
  const Type& type = own.kind == Type::Kind::reference ? own.target->plain() : own;
  const bool has_children =
      type.kind == Type::Kind::array || type.kind == Type::Kind::record ||
      (type.kind == Type::Kind::pointer && !type.target->is(Type::Kind::nothing));
  return {std::move(name), format_or_error(value, format, context), spelling(*value.type),
          std::move(expression), has_children && !value.is_optimized_out()};
}

void add_children(const Value& value, const std::string& expression, Context& context,
                  std::vector<NamedValue>& children) {
  const Type& type = value.type->plain();
  if (type.kind == Type::Kind::pointer) {
    children.push_back(
        named("*", "*(" + expression + ")", apply_unary("*", value, context), 0, context));
  }
  for (std::size_t index = 0; index < std::min(type.count, most_children); ++index) {
    const std::string name = fmt::format("[{}]", index);
    children.push_back(
        named(name, "(" + expression + ")" + name, element_of(value, index), 0, context));
  }
  for (const Member& member : type.members) {
    const Value part = member_of(value, member, context);
    if (member.name.empty() || member.is_base()) {
      add_children(part, expression, context, children);
    } else {
      children.push_back(
          named(member.name, "(" + expression + ")." + member.name, part, 0, context));
    }
  }
}

std::string examined(const Query& query, const Value& start, Context& context) {
  if (query.number > most_examined) throw Error("x shows at most {} units.", most_examined);
  const Address address = bits_of(apply_cast(integer_type(8, false), start, context), context);
  if (query.format == 's')
    return format_value(make_value(pointer_to(*builtin_type("char")), address), 0, context);
  const int in_row = query.unit == 8 ? 2 : query.unit == 4 ? 4 : 8;
  std::string text;
  for (int index = 0; index < query.number; ++index) {
    const Value unit{&integer_type(query.unit, true), address + Address{1} * index * query.unit};
    if (index % in_row == 0) text += fmt::format("{}{:#x}:", index > 0 ? "\n" : "", *unit.address);
    try {
      text += "\t" + format_value(unit, query.format == 'x' ? 'z' : query.format, context);
    } catch (const Error& error) {
      return text + "\t" + error.what();
    }
  }
  return text;
}

}  // namespace

Value value_of_text(std::string_view text, Context& context, const History& history) {
  const Expression expression = parse_expression(text, context);
  if (expression.kind == Expression::Kind::type)
    throw Error("Attempt to use a type name as an expression");
  return evaluate(expression, context, history);
}

Answer inspect(const Query& query, Context& context, History& history) {
  using Kind = Query::Kind;
  history.last = query.history;
  Answer answer;
  if (query.kind == Kind::locals || query.kind == Kind::arguments) {
    for (const Variable* variable : context.variables(query.kind == Kind::arguments)) {
      answer.values.push_back(
          named(variable->name, variable->name, context.value_of(*variable), 0, context));
    }
    return answer;
  }
  if (query.kind == Kind::whatis || query.kind == Kind::ptype) {
    const Type& type =
        *evaluate(parse_expression(query.expression, context), context, history).type;
    return {.text = query.kind == Kind::whatis ? spelling(type) : definition(type)};
  }
  const Value value = value_of_text(query.expression, context, history);
  if (query.kind == Kind::examine) {
    answer.text = examined(query, referent(value, context), context);
  } else if (query.kind == Kind::children) {
    add_children(referent(value, context), query.expression, context, answer.values);
  } else {
    const Value read = loaded(value, context);
    answer.text = format_value(read, query.format, context, true);
    answer.values = {named(query.expression, query.expression, read, query.format, context)};
    if (query.kind == Kind::print) history.values[query.number] = read;
  }
  return answer;
}

}  // namespace course::debugger
