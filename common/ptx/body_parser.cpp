#include "ptx/body_parser.hpp"

#include <limits>
#include <utility>

#include "ptx/declaration.hpp"
#include "ptx/expression.hpp"
#include "ptx/line_info.hpp"
#include "ptx/operand_parser.hpp"
#include "ptx/scopes.hpp"

namespace course::ptx {
namespace {

class BodyParser {
 public:
  BodyParser(Lexer& lexer, Function& function)
      : lexer_(lexer), function_(function), operands_(lexer, scopes_, function.registers) {}

  void parse() {
    // The scopes hold views, and the names in Function::variables move as that grows.
    std::vector<std::string> parameters;
    parameters.reserve(function_.variables.size());
    scopes_.open();
    for (const Variable& parameter : function_.variables) {
      const auto index = static_cast<std::uint32_t>(parameters.size());
      scopes_.declare(parameters.emplace_back(parameter.name),
                      {.kind = Kind::variable, .index = index});
    }
    do {
      parse_statement();
    } while (scopes_.depth() > 1);
    for (const Reference& reference : unresolved_) {
      const Instruction& instruction = function_.body[reference.instruction];
      if (instruction.opcode != "call") lexer_.fail("no such label:", locate(reference).name);
    }
    // What is left after a call's arguments is a table of its possible targets.
    for (const Reference& reference : unresolved_) drop_prototype(reference);
  }

 private:
  using Kind = Scopes::Meaning::Kind;
  static constexpr std::size_t deepest_scope = 256;

  /// The last operand of an instruction, or one element of it, that names a label.
  struct Reference {
    std::size_t instruction;
    std::optional<std::size_t> element;
  };

  void parse_statement() {
    if (lexer_.at(Token::Kind::name)) {
      const Token name = lexer_.next();
      if (lexer_.accept(":")) {
        parse_label(name.text);
      } else {
        parse_instruction(name, std::nullopt);
      }
    } else if (lexer_.at(Token::Kind::directive)) {
      parse_directive();
    } else if (lexer_.accept("@")) {
      Operand guard = operands_.parse_scalar();
      if (guard.kind != Operand::Kind::reg || function_.registers[guard.index].type != Type::pred) {
        lexer_.fail("a guard must be a predicate register");
      }
      if (!lexer_.at(Token::Kind::name)) lexer_.fail_expecting("an instruction");
      parse_instruction(lexer_.next(), std::move(guard));
    } else if (lexer_.accept("{")) {
      if (scopes_.depth() > deepest_scope) lexer_.fail("braces are nested too deeply");
      scopes_.open();
      first_reference_.push_back(unresolved_.size());
    } else if (lexer_.accept("}")) {
      close_scope();
    } else if (!lexer_.accept(";")) {
      lexer_.fail_expecting("an instruction");
    }
  }

  void parse_directive() {
    const int line = lexer_.peek().line;
    if (lexer_.accept(".loc")) {
      position_ = locs_.parse(lexer_);
    } else if (lexer_.accept(".pragma")) {
      lexer_.skip_statement();
    } else if (lexer_.accept(".file")) {
      lexer_.skip_line(line);
    } else {
      parse_declaration();
    }
  }

  void declare(std::string_view name, Scopes::Meaning meaning) {
    if (!scopes_.declare(name, meaning)) lexer_.fail("a second declaration of", name);
  }

  void parse_declaration() {
    const Linkage linkage = parse_linkage(lexer_);
    const Specifiers specifiers = parse_specifiers(lexer_, linkage);
    const Scopes::Meaning reg{.type = specifiers.type,
                              .vector_length = static_cast<std::uint8_t>(specifiers.vector_length)};
    do {
      const std::string_view name = lexer_.expect(Token::Kind::name, "a name");
      if (specifiers.space) {
        declare(name, {.kind = Kind::variable, .index = function_.variables.size()});
        function_.variables.push_back(parse_variable(lexer_, specifiers, name));
      } else if (lexer_.accept("<")) {
        scopes_.declare_range(name, parse_count(lexer_, std::numeric_limits<int>::max()), reg);
        lexer_.expect(">");
      } else {
        declare(name, reg);
      }
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  void parse_label(std::string_view name) {
    if (lexer_.at(".callprototype") || lexer_.at(".calltargets")) {
      declare(name, {.kind = Kind::prototype});
      lexer_.skip_statement();
    } else if (lexer_.accept(".branchtargets")) {
      declare(name, {.kind = Kind::branch_targets, .index = target_lists_.size()});
      Operand& list = target_lists_.emplace_back(Operand{.kind = Operand::Kind::list});
      do {
        const std::string_view label = lexer_.expect(Token::Kind::name, "a label");
        list.elements.push_back({.kind = Operand::Kind::symbol, .name = std::string(label)});
      } while (lexer_.accept(","));
      lexer_.expect(";");
    } else {
      declare(name, {.kind = Kind::label, .index = function_.body.size()});
    }
  }

  void parse_instruction(const Token& opcode, std::optional<Operand> guard) {
    Instruction& instruction = function_.body.emplace_back();
    instruction.opcode = opcode.text;
    instruction.guard = std::move(guard);
    instruction.position = position_;
    instruction.ptx_line = opcode.line;

    modifiers_.clear();
    while (lexer_.at(Token::Kind::directive)) modifiers_.push_back(lexer_.next().text.substr(1));
    instruction.modifiers.assign(modifiers_.begin(), modifiers_.end());
    if (lexer_.accept(";")) return;

    const bool is_call = opcode.text == "call";
    scratch_.clear();
    do {
      scratch_.push_back(operands_.parse(is_call));
    } while (lexer_.accept(","));
    lexer_.expect(";");
    instruction.operands.assign(std::make_move_iterator(scratch_.begin()),
                                std::make_move_iterator(scratch_.end()));

    if (instruction.operands.back().kind != Operand::Kind::symbol) return;
    const std::size_t callee = instruction.operands.front().kind == Operand::Kind::list ? 1 : 0;
    const bool has_prototype = is_call && instruction.operands.size() > callee + 1;
    if (opcode.text == "bra" || opcode.text == "brx" || has_prototype) {
      unresolved_.push_back({function_.body.size() - 1, std::nullopt});
    }
  }

  Operand& locate(const Reference& reference) {
    Operand& last = function_.body[reference.instruction].operands.back();
    return reference.element ? last.elements[*reference.element] : last;
  }

  void drop_prototype(const Reference& reference) {
    function_.body[reference.instruction].operands.pop_back();
  }

  /// False if the scope that is closing does not define the name.
  bool resolve(const Reference reference) {
    Operand& operand = locate(reference);
    const Scopes::Meaning* meaning = scopes_.find_innermost(operand.name);
    if (meaning == nullptr) return false;
    const std::string& opcode = function_.body[reference.instruction].opcode;
    const std::uint32_t index = meaning->index.value_or(0);
    if (opcode == "call") {
      drop_prototype(reference);
    } else if (meaning->kind == Kind::label) {
      operand = {.kind = Operand::Kind::label, .index = index};
    } else if (meaning->kind == Kind::branch_targets && opcode == "brx" && !reference.element) {
      operand = target_lists_[index];
      for (std::size_t element = 0; element < operand.elements.size(); ++element) {
        unresolved_.push_back({reference.instruction, element});
      }
    } else {
      lexer_.fail("not a label:", operand.name);
    }
    return true;
  }

  void close_scope() {
    std::size_t kept = first_reference_.back();
    // Resolving a list of targets adds references, so the size is read anew each time.
    for (std::size_t index = kept; index < unresolved_.size(); ++index) {
      if (!resolve(unresolved_[index])) unresolved_[kept++] = unresolved_[index];
    }
    unresolved_.resize(kept);
    first_reference_.pop_back();
    scopes_.close();
  }

  Lexer& lexer_;
  Function& function_;
  Scopes scopes_;
  OperandParser operands_;
  std::vector<Reference> unresolved_;
  std::vector<std::size_t> first_reference_;  ///< For each open brace, an index into unresolved_.
  std::vector<Operand> target_lists_;
  LocParser locs_{function_.positions};
  int position_ = -1;
  // Reused, so that each instruction's own vectors are allocated once, at their final size.
  std::vector<std::string_view> modifiers_;
  std::vector<Operand> scratch_;
};

}  // namespace

void parse_body(Lexer& lexer, Function& function) {
  if (!lexer.at("{")) lexer.expect("{");
  BodyParser(lexer, function).parse();
}

}  // namespace course::ptx
