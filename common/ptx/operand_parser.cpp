#include "ptx/operand_parser.hpp"

#include <utility>

#include "ptx/expression.hpp"

namespace course::ptx {
namespace {

/// The element of a vector register that `.x` or `.r` and their like name.
std::size_t component_index(std::string_view suffix) {
  constexpr std::string_view letters = "xyzwrgba";
  const std::size_t found = suffix.size() == 2 ? letters.find(suffix[1]) : std::string_view::npos;
  return found == std::string_view::npos ? found : found % 4;
}

}  // namespace

Operand OperandParser::parse(bool in_call) {
  if (lexer_.accept("[")) return parse_address();
  if (in_call && lexer_.accept("(")) return parse_group(Operand::Kind::list, ")");
  Operand first = lexer_.accept("{") ? parse_group(Operand::Kind::vector, "}") : parse_scalar();
  if (!lexer_.accept("|")) return first;
  Operand pair{.kind = Operand::Kind::pair};
  pair.elements.push_back(std::move(first));
  pair.elements.push_back(parse_scalar());
  return pair;
}

Operand OperandParser::parse_scalar() {
  if (at_name(lexer_)) return parse_named();
  if (lexer_.at("!") || lexer_.at("-")) {
    Lexer ahead = lexer_;
    ahead.next();
    if (at_name(ahead)) {
      lexer_ = ahead;
      Operand operand = parse_named();
      operand.negated = true;
      return operand;
    }
  }
  const Constant value = parse_constant(lexer_);
  return {.kind = value.kind, .bits = value.bits};
}

Operand OperandParser::parse_named() {
  const std::string_view name = lexer_.next().text;
  if (name == "_") return {};
  Scopes::Meaning* meaning = scopes_.find(name);
  if (meaning != nullptr && meaning->kind == Scopes::Meaning::Kind::reg) {
    return parse_register(name, *meaning);
  }
  if (meaning != nullptr && meaning->kind == Scopes::Meaning::Kind::variable) {
    return {.kind = Operand::Kind::variable,
            .index = meaning->index.value_or(0),
            .offset = parse_offset(lexer_)};
  }
  Operand operand{.kind = Operand::Kind::symbol, .name = std::string(name)};
  if (meaning == nullptr && name.starts_with('%')) {
    operand.kind = Operand::Kind::special;
    if (lexer_.at(Token::Kind::directive)) operand.name += lexer_.next().text;
  } else {
    operand.offset = parse_offset(lexer_);
  }
  return operand;
}

Operand OperandParser::parse_register(std::string_view name, Scopes::Meaning& meaning) {
  if (!meaning.index) {
    meaning.index = static_cast<std::uint32_t>(registers_.size());
    for (unsigned part = 0; part < meaning.vector_length; ++part) {
      registers_.push_back({std::string(name), meaning.type});
    }
  }
  Operand operand{.kind = Operand::Kind::reg, .index = *meaning.index};
  const std::string_view suffix = lexer_.at(Token::Kind::directive) ? lexer_.next().text : "";
  if (meaning.vector_length == 1) {
    if (!suffix.empty()) operand.name = suffix.substr(1);
    return operand;
  }
  if (!suffix.empty()) {
    const std::size_t component = component_index(suffix);
    if (component >= meaning.vector_length) lexer_.fail("no such element of a vector:", suffix);
    operand.index += component;
    return operand;
  }
  Operand whole{.kind = Operand::Kind::vector};
  for (unsigned part = 0; part < meaning.vector_length; ++part, ++operand.index) {
    whole.elements.push_back(operand);
  }
  return whole;
}

Operand OperandParser::parse_address() {
  Operand address{.kind = Operand::Kind::address};
  address.elements.push_back(parse_scalar());
  address.offset = std::exchange(address.elements.front().offset, 0);
  if (address.offset == 0) address.offset = parse_offset(lexer_);
  while (lexer_.accept(",")) {
    address.elements.push_back(lexer_.accept("{") ? parse_group(Operand::Kind::vector, "}")
                                                  : parse_scalar());
  }
  lexer_.expect("]");
  lexer_.accept(".unified");
  return address;
}

Operand OperandParser::parse_group(Operand::Kind kind, std::string_view close) {
  Operand group{.kind = kind};
  if (lexer_.accept(close)) return group;
  do {
    group.elements.push_back(parse_scalar());
  } while (lexer_.accept(","));
  lexer_.expect(close);
  return group;
}

}  // namespace course::ptx
