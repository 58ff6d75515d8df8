// Which instructions belong to an evaluation. formula.cpp writes them down.

#include "replay/why/evaluation.hpp"

#include <algorithm>

namespace course::replay {
namespace {

constexpr std::size_t most_operations = 200;
/// `a + b + c` is one formula. From this many links on, a chain is taken for an unrolled loop.
constexpr int links_of_a_loop = 4;

/// Operations of one family continue each other's chains.
std::string_view family_of(const Opcode& opcode) {
  if (opcode.is({"add", "sub", "fma", "mad"})) return "add";
  return opcode.is({"mul", "min", "max", "and", "or", "xor"}) ? std::string_view(opcode.name) : "";
}

}  // namespace

Evaluation::Evaluation(const ValueGraph& graph, const Result& result)
    : graph_(graph), root_(result.value) {
  collect(root_, result.is_link);
}

bool Evaluation::belongs(const Value& operand) const {
  const Step *step = graph_.step_of(operand), &root = *graph_.step_of(root_);
  return step != nullptr && step->kind < Step::Kind::collective &&
         root.kind != Step::Kind::collective && step->iteration == root.iteration &&
         graph_.thread_of(operand) == graph_.thread_of(root_) &&
         step->location() == root.location();
}

bool Evaluation::is_link_of(const Value& operand, const Value& user) const {
  const Step *step = graph_.step_of(operand), &next = *graph_.step_of(user);
  return step != nullptr && step->kind == Step::Kind::operation &&
         step->location() == next.location() &&
         graph_.thread_of(operand) == graph_.thread_of(user) &&
         family_of(step->opcode()) == family_of(next.opcode());
}

std::vector<Value> Evaluation::links_before(const Value& value) const {
  const Step& step = *graph_.step_of(value);
  if (step.kind != Step::Kind::operation || family_of(step.opcode()).empty()) return {};
  std::vector<Value> links = graph_.operands(value);
  if (step.opcode().is({"fma", "mad"}) && links.size() > 2) links = {links[2]};
  std::erase_if(links, [&](const Value& operand) { return !is_link_of(operand, value); });
  return links;
}

bool Evaluation::ends_chain(const Value& value) const {
  std::vector<Value> links{value};
  for (int length = 1; length < links_of_a_loop && !links.empty(); ++length) {
    std::vector<Value> earlier;
    for (const Value& link : links)
      std::ranges::copy(links_before(link), std::back_inserter(earlier));
    links = std::move(earlier);
  }
  return !links.empty();
}

std::vector<Value> Evaluation::operands_of(const Value& value) const {
  std::vector<Value> operands = graph_.operands(value);
  if (const std::optional<Value> exponent = exponent_of(value)) {
    operands.erase(operands.begin());
    operands[0] = *exponent;
  }
  return operands;
}

void Evaluation::collect(const Value& value, bool is_link) {
  inner_.insert(value.origin);
  const std::vector<Value> operands = operands_of(value);
  // Each round of shuffles is a turn of its own.
  is_link = is_link || std::ranges::any_of(operands, [&](const Value& operand) {
              return graph_.step_of(operand) != nullptr &&
                     graph_.thread_of(operand) != graph_.thread_of(value);
            });
  // Of two operands that could be the link, as in `sum += a - b`, it is the one that has a link
  // before it, or else the older.
  const std::vector<Value> links =
      is_link || ends_chain(value) ? links_before(value) : std::vector<Value>{};
  const auto previous = std::ranges::min_element(links, {}, [&](const Value& link) {
    return std::pair(links_before(link).empty(), link.origin);
  });
  for (const Value& operand : operands) {
    const bool is_previous = previous != links.end() && previous->origin == operand.origin;
    if (operand.origin.kind() == Origin::Kind::literal || inner_.contains(operand.origin)) continue;
    if (!is_previous && inner_.size() < most_operations && belongs(operand)) {
      collect(operand, false);
    } else if (outer_.emplace(operand.origin, operand.first_byte).second) {
      inputs_.push_back({operand, is_previous});
    }
  }
}

// expf(x) is ex2(x * high + x * low - n) * 2^n, where high + low is log2(e).
std::optional<Value> Evaluation::exponent_of(const Value& value) const {
  constexpr std::uint32_t low_part_of_log2e = 0x32a57060;
  const auto is = [&](const Value& of, std::initializer_list<std::string_view> names) {
    const Step* const step = graph_.step_of(of);
    return step != nullptr && step->kind == Step::Kind::operation && step->opcode().is(names);
  };
  if (!is(value, {"mul", "fma"})) return std::nullopt;
  std::vector<Value> factors = graph_.operands(value);
  if (is(factors[1], {"ex2"})) std::swap(factors[0], factors[1]);
  if (!is(factors[0], {"ex2"}) || !is(factors[1], {"shl"})) return std::nullopt;
  const Value fraction = graph_.operands(factors[0])[0];
  if (!is(fraction, {"fma"})) return std::nullopt;
  const std::vector<Value> terms = graph_.operands(fraction);
  if (static_cast<std::uint32_t>(terms[1].number.bits) != low_part_of_log2e) return std::nullopt;
  return terms[0];
}

}  // namespace course::replay
