// Writes an evaluation as a formula, in the notation of C++ where that has one.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "replay/why/evaluation.hpp"
#include "support/text.hpp"

namespace course::replay {
namespace {

constexpr int most_operations_spelled = 10, operations_of_a_function = 6;
constexpr std::size_t most_arguments = 6;

enum Precedence : std::uint8_t { choice, bitwise, comparison, shift, sum, product, unary, atom };

struct Infix {
  std::string_view symbol;
  int precedence = atom;
};

std::optional<Infix> infix_of(const Opcode& opcode, std::string_view name) {
  static const std::map<std::string_view, Infix> operators{
      {"add", {"+", sum}},         {"sub", {"-", sum}},        {"mul", {"*", product}},
      {"div", {"/", product}},     {"rem", {"%", product}},    {"shl", {"<<", shift}},
      {"shr", {">>", shift}},      {"and", {"&", bitwise}},    {"or", {"|", bitwise}},
      {"xor", {"^", bitwise}},     {"eq", {"==", comparison}}, {"ne", {"!=", comparison}},
      {"neu", {"!=", comparison}}, {"lt", {"<", comparison}},  {"le", {"<=", comparison}},
      {"gt", {">", comparison}},   {"ge", {">=", comparison}}, {"lo", {"<", comparison}},
      {"ls", {"<=", comparison}},  {"hi", {">", comparison}},  {"hs", {">=", comparison}}};
  if (name == "setp") name = opcode.modifiers.front();
  const auto found = operators.find(name);
  if (found == operators.end() || (name == "mul" && opcode.has("hi"))) return std::nullopt;
  return found->second;
}

/// A comparison that also holds for NaN, as `geu` does, is how nvcc writes the opposite of another.
std::string_view opposite_of(const Opcode& opcode) {
  static const std::map<std::string_view, std::string_view> opposites{
      {"ltu", "ge"}, {"leu", "gt"}, {"gtu", "le"}, {"geu", "lt"}};
  const auto found =
      opcode.name == "setp" ? opposites.find(opcode.modifiers.front()) : opposites.end();
  return found == opposites.end() ? "" : found->second;
}

/// The operation of an atomic, and otherwise the opcode.
std::string_view operation_of(const Opcode& opcode) {
  if (!opcode.is({"atom", "red", "redux"})) return opcode.name;
  for (const char* name : {"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"}) {
    if (opcode.has(name)) return name;
  }
  return opcode.name;
}

std::string function_name(const Step& step) {
  static const std::map<std::string_view, std::string_view> names{
      {"ex2", "exp2"},
      {"lg2", "log2"},
      {"cas", "atomicCAS"},
      {"exch", "atomicExch"},
      {"inc", "atomicInc"},
      {"dec", "atomicDec"},
      {"bar", "vote_of_block"},
      {"barrier", "vote_of_block"},
      {"shfl", "shuffle_from_absent_lane"}};
  const Opcode& opcode = step.opcode();
  if (step.instruction->counter == sim::CounterKind::matrix) return "add_product_of_tiles";
  if (step.kind == Step::Kind::split) return "part_of";
  if (step.kind == Step::Kind::join || step.is_transposition()) return "pack";
  const std::string name(operation_of(opcode));
  if (step.kind == Step::Kind::collective) return "warp_" + name;
  if (opcode.name == "setp") return "compare_" + opcode.modifiers.front();
  const auto found = names.find(name);
  return found != names.end() ? std::string(found->second)
                              : name + (opcode.has("hi") ? "_high" : "");
}

std::string call_of(const std::string& function, std::vector<std::string> arguments) {
  if (arguments.size() > most_arguments) {
    const std::size_t more = arguments.size() - most_arguments / 2;
    arguments.resize(most_arguments / 2);
    arguments.push_back(fmt::format("and {} more", more));
  }
  return fmt::format("{}({})", function, support::join(arguments, ", "));
}

}  // namespace

Evaluation::Term Evaluation::term(const Value& value, int& room) const {
  if (inner_.contains(value.origin)) return --room < 0 ? Term{} : spell(value, room);
  const std::string text = value.number.text();
  return {text, text.starts_with('-') ? unary : atom};
}

Evaluation::Term Evaluation::spell(const Value& value, int& room) const {
  const Step& step = *graph_.step_of(value);
  const Opcode& opcode = step.opcode();
  const auto tight = [](const Term& inner, int precedence) {
    return inner.precedence < precedence ? '(' + inner.text + ')' : inner.text;
  };
  // Floats are not associative, so a right side of the same precedence keeps its parentheses.
  const auto binary = [&](const Term& left, Infix infix, const Term& right) {
    const bool is_arithmetic = infix.precedence >= sum;
    const int least = is_arithmetic                    ? infix.precedence
                      : infix.precedence == comparison ? sum
                                                       : unary;
    return Term{fmt::format("{} {} {}", tight(left, least), infix.symbol,
                            tight(right, is_arithmetic ? least + 1 : least)),
                infix.precedence};
  };
  const std::vector<Value> operands = graph_.operands(value);
  if (const std::optional<Value> exponent = exponent_of(value)) {
    const Term power{call_of("expf", {term(*exponent, room).text}), atom};
    return operands.size() == 2 ? power : binary(power, {"+", sum}, term(operands[2], room));
  }
  if (!opcode.library_function.empty()) {
    std::vector<std::string> arguments;
    for (const Value& argument : arguments_of_call(value))
      arguments.push_back(term(argument, room).text);
    // The order of several arguments is not known.
    return {call_of(arguments.size() == 1 ? opcode.library_function : "f", arguments), atom};
  }
  if (const std::optional<Value> argument = only_argument_of(value))
    return {call_of("f", {term(*argument, room).text}), atom};
  std::vector<Term> terms;
  for (const Value& operand : operands) {
    const bool is_negated = step.kind == Step::Kind::operation && opcode.name != "not" &&
                            step.instruction->source(terms.size()).negated;
    const Term plain = term(operand, room);
    terms.push_back(is_negated ? Term{'!' + tight(plain, atom), unary} : plain);
  }

  if (step.kind == Step::Kind::store) return terms[0];
  if (step.kind == Step::Kind::operation || step.kind == Step::Kind::atomic) {
    if (const auto infix = infix_of(opcode, operation_of(opcode)); infix && terms.size() == 2)
      return binary(terms[0], *infix, terms[1]);
    if (const std::string_view opposite = opposite_of(opcode);
        !opposite.empty() && terms.size() == 2)
      return {'!' + tight(binary(terms[0], *infix_of(opcode, opposite), terms[1]), atom), unary};
    if (opcode.is({"fma", "mad"}) && !opcode.has("hi") && terms.size() == 3)
      return binary(binary(terms[0], {"*", product}, terms[1]), {"+", sum}, terms[2]);
    if (opcode.name == "selp") {
      return {fmt::format("{} ? {} : {}", tight(terms[2], comparison), tight(terms[0], comparison),
                          tight(terms[1], comparison)),
              choice};
    }
    if (terms.size() == 1) {
      if (opcode.name == "rcp") return binary({"1", atom}, {"/", product}, terms[0]);
      if (opcode.name == "neg") return {'-' + tight(terms[0], atom), unary};
      if (opcode.name == "not")
        return {(opcode.result == ptx::Type::pred ? '!' : '~') + tight(terms[0], atom), unary};
      if (opcode.name == "cvt" && opcode.result != opcode.source)
        return {fmt::format("({}){}", cpp_name(opcode.result), tight(terms[0], unary)), unary};
    }
  }
  std::string function = function_name(step);
  for (const auto& [modifier, name] :
       {std::pair{"rmi", "floor"}, {"rpi", "ceil"}, {"rzi", "trunc"}, {"rni", "rint"}}) {
    if (opcode.name == "cvt" && opcode.has(modifier)) function = name;
  }
  if (function == "cvt" && opcode.has("sat")) function = "saturate";
  std::vector<std::string> arguments;
  for (const Term& each : terms) arguments.push_back(each.text);
  return {call_of(function, arguments), atom};
}

// Going back in time, the values that are still needed narrow down to one at a function's entry,
// and perhaps at places inside it. Where a single operation leads from one such place to the next,
// the program's own arithmetic has begun.
std::optional<Value> Evaluation::only_argument_of(const Value& value) const {
  if (graph_.is_write(value)) return std::nullopt;
  std::map<Origin, Value> needed{{value.origin, value}};
  Value argument;
  int operations_to_argument = 0;
  for (int operations = 1;; ++operations) {
    const auto latest = std::find_if(needed.rbegin(), needed.rend(), [&](const auto& entry) {
      return inner_.contains(entry.first);
    });
    if (latest == needed.rend()) break;
    for (const Value& operand : operands_of(needed.extract(latest->first).mapped())) {
      if (operand.origin.kind() != Origin::Kind::literal) needed.emplace(operand.origin, operand);
    }
    if (needed.size() != 1) continue;
    if (operations == operations_to_argument + 1) break;
    argument = needed.begin()->second;
    operations_to_argument = operations;
  }
  if (operations_to_argument < operations_of_a_function) return std::nullopt;
  return argument;
}

std::vector<Value> Evaluation::arguments_of_call(const Value& result) const {
  const std::string& function = graph_.step_of(result)->opcode().library_function;
  std::vector<Value> arguments, pending{result};
  std::set<Origin> seen;
  while (!pending.empty()) {
    const std::vector<Value> operands = operands_of(pending.back());
    pending.pop_back();
    for (const Value& operand : operands) {
      if (operand.origin.kind() == Origin::Kind::literal || !seen.insert(operand.origin).second)
        continue;
      const bool is_inside = inner_.contains(operand.origin) &&
                             graph_.step_of(operand)->opcode().library_function == function;
      (is_inside ? pending : arguments).push_back(operand);
    }
  }
  return arguments;
}

std::string Evaluation::formula() const {
  if (graph_.step_of(root_)->kind == Step::Kind::store && inner_.size() == 1) return "";
  int room = most_operations_spelled;
  const Term whole = spell(root_, room);
  if (room >= 0) return whole.text;
  std::vector<std::string> arguments;
  for (const Result& input : inputs_) arguments.push_back(input.value.number.text());
  return call_of("f", arguments);
}

}  // namespace course::replay
