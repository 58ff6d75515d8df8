// A recursive-descent parser of expressions.
#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <climits>

#include "debugger/error.hpp"
#include "debugger/values/expression.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"

namespace course::debugger {
namespace {

/// Longer ones come before those that they start with. A higher number binds tighter.
constexpr auto binary_operators = std::to_array<std::pair<std::string_view, int>>({{"||", 1},
                                                                                   {"&&", 2},
                                                                                   {"==", 6},
                                                                                   {"!=", 6},
                                                                                   {"<=", 7},
                                                                                   {">=", 7},
                                                                                   {"<<", 8},
                                                                                   {">>", 8},
                                                                                   {"|", 3},
                                                                                   {"^", 4},
                                                                                   {"&", 5},
                                                                                   {"<", 7},
                                                                                   {">", 7},
                                                                                   {"@", 9},
                                                                                   {"+", 10},
                                                                                   {"-", 10},
                                                                                   {"*", 11},
                                                                                   {"/", 11},
                                                                                   {"%", 11}});

/// This bounds the depth of the tree, and so that of all recursion over it.
constexpr std::size_t longest_expression = 1000;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

class ExpressionParser {
 public:
  ExpressionParser(std::string_view text, const Context& context)
      : rest_(support::trim_view(text)), context_(context) {}

  Expression parse() {
    if (rest_.size() > longest_expression)
      throw Error("The expression is longer than {} characters.", longest_expression);
    const Type* const type = accept_type();
    Expression expression = type != nullptr ? typed(Kind::type, *type, {}) : conditional();
    if (!rest_.empty()) fail();
    return expression;
  }

 private:
  using Kind = Expression::Kind;

  [[noreturn]] void fail() const {
    if (rest_.starts_with('=') || rest_.starts_with("++") || rest_.starts_with("--")) {
      throw Error(
          "The debugger cannot change a value, since runs must repeat. To compare, write ==.");
    }
    throw Error("A syntax error in expression, near `{}'.", rest_);
  }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_ = support::trim_view(rest_.substr(length));
    return taken;
  }
  bool accept(std::string_view token) {
    return rest_.starts_with(token) && !take(token.size()).empty();
  }
  void expect(std::string_view token) {
    if (!accept(token)) fail();
  }
  /// The name that comes next, with its namespaces, or empty text.
  [[nodiscard]] std::string_view next_name(std::size_t start = 0) const {
    std::size_t end = start;
    while (end < rest_.size()) {
      if (rest_.substr(end).starts_with("::"))
        ++ ++end;
      else if (is_name_character(rest_[end]))
        ++end;
      else
        break;
    }
    return rest_.substr(0, end);
  }

  static Expression node(Kind kind, std::string_view text, std::vector<Expression> operands) {
    return {kind, std::string(text), std::move(operands)};
  }
  static Expression typed(Kind kind, const Type& type, std::vector<Expression> operands) {
    return {kind, "", std::move(operands), {.type = &type}};
  }
  static Expression literal(Value value) { return {Kind::literal, "", {}, std::move(value)}; }

  Expression conditional() {
    Expression condition = binary(1);
    if (!accept("?")) return condition;
    Expression chosen = conditional();
    expect(":");
    return node(Kind::conditional, "", {std::move(condition), std::move(chosen), conditional()});
  }

  Expression binary(int loosest) {
    Expression left = unary();
    while (true) {
      const auto* const found = std::ranges::find_if(
          binary_operators, [&](const auto& entry) { return rest_.starts_with(entry.first); });
      if (found == binary_operators.end() || found->second < loosest) return left;
      if (rest_.starts_with("++") || rest_.starts_with("--")) fail();
      take(found->first.size());
      left = node(Kind::binary, found->first, {std::move(left), binary(found->second + 1)});
    }
  }

  Expression unary() {
    if (rest_.starts_with("++") || rest_.starts_with("--")) fail();
    for (const std::string_view sign : {"-", "+", "!", "~", "*", "&"}) {
      if (accept(sign)) return node(Kind::unary, sign, {unary()});
    }
    if (next_name() == "sizeof") {
      expect("sizeof");
      const Type* const type = accept_type_in_parentheses();
      return node(Kind::size, "", {type != nullptr ? typed(Kind::type, *type, {}) : unary()});
    }
    if (const Type* type = accept_type_in_parentheses()) return typed(Kind::cast, *type, {unary()});
    return postfix(primary());
  }

  Expression postfix(Expression operand) {
    while (true) {
      if (accept("[")) {
        operand = node(Kind::binary, "[]", {std::move(operand), conditional()});
        expect("]");
      } else if (accept(".") || accept("->")) {
        if (next_name().empty()) fail();
        operand = node(Kind::member, take(next_name().size()), {std::move(operand)});
      } else if (rest_.starts_with('(')) {
        throw Error("The debugger cannot call functions, other than isnan, isinf and abs.");
      } else {
        return operand;
      }
    }
  }

  Expression primary() {
    if (accept("(")) return closed(conditional());
    if (rest_.empty()) fail();
    if (is_digit(rest_[0]) || (rest_.size() > 1 && rest_[0] == '.' && is_digit(rest_[1])))
      return literal(number());
    if (rest_[0] == '\'') return literal(character());
    if (rest_[0] == '%' || rest_[0] == '$') {
      const std::string_view word = take(next_name(rest_.starts_with("$$") ? 2 : 1).size());
      if (word[0] == '$' && word.find_first_not_of("$0123456789") == word.npos)
        return node(Kind::history, word, {});
      return node(Kind::name, "%" + std::string(word.substr(1)), {});
    }
    if (next_name().empty()) fail();
    std::string_view name = take(next_name().size());
    if (name.starts_with("::")) name.remove_prefix(2);
    if (name == "true" || name == "false")
      return literal(make_value(*builtin_type("bool"), name == "true" ? 1 : 0));
    if (name == "nullptr" || name == "NULL")
      return literal(make_value(pointer_to(*builtin_type("void")), 0));
    if (name == "fabs" || name == "fabsf") name = "abs";
    if ((name == "isnan" || name == "isinf" || name == "abs") && accept("("))
      return node(Kind::unary, name, {closed(conditional())});
    return node(Kind::name, name, {});
  }

  Expression closed(Expression inner) {
    expect(")");
    return inner;
  }

  Value number() {
    const std::string text(rest_);
    char *integer_end = nullptr, *real_end = nullptr;
    const double real = std::strtod(text.c_str(), &real_end);
    errno = 0;
    const std::uint64_t integer = std::strtoull(text.c_str(), &integer_end, 0);
    const bool is_real = std::string_view(text.c_str(), real_end)
                             .find_first_of(text.starts_with("0x") ? ".pP" : ".eE") != text.npos;
    if (!is_real && errno == ERANGE) throw Error("Numeric constant too large.");
    const std::size_t digits = (is_real ? real_end : integer_end) - text.c_str();
    const std::string_view word = take(next_name(digits).size());
    const std::string suffix = support::lowercase(word.substr(digits));
    if (suffix.find_first_not_of(is_real ? "f" : "ul") != suffix.npos)
      throw Error("Invalid number \"{}\".", word);
    if (is_real) return make_real(*builtin_type(suffix.empty() ? "double" : "float"), real);

    const bool is_unsigned = support::contains(suffix, "u"), is_decimal = text[0] != '0';
    const bool is_narrow = !support::contains(suffix, "l") &&
                           integer <= (is_decimal && !is_unsigned ? INT_MAX : UINT_MAX);
    const bool is_signed = !is_unsigned && integer <= (is_narrow ? INT_MAX : LONG_MAX);
    return make_value(integer_type(is_narrow ? 4 : 8, is_signed), integer);
  }

  Value character() {
    const bool is_escaped = rest_.starts_with("'\\");
    const std::size_t length = is_escaped ? 4 : 3;
    if (rest_.size() < length || rest_[length - 1] != '\'') throw Error("Unmatched single quote.");
    char letter = take(length)[length - 2];
    if (is_escaped)
      letter = letter == 'n' ? '\n' : letter == 't' ? '\t' : letter == '0' ? '\0' : letter;
    return make_value(*builtin_type("char"), letter);
  }

  const Type* accept_type_in_parentheses() {
    const std::string_view before = rest_;
    const Type* const type = accept("(") ? accept_type() : nullptr;
    if (type != nullptr)
      expect(")");
    else
      rest_ = before;
    return type;
  }

  /// Takes nothing, and gives null, unless a type comes next.
  const Type* accept_type() {
    const std::string_view before = rest_;
    const Type* type = nullptr;
    for (std::string words; true;) {
      skip_qualifiers();
      const std::string longer = support::trim(words + " " + std::string(next_name()));
      const Type* const named = longer != words ? context_.find_type(longer) : nullptr;
      if (named == nullptr) break;
      take(next_name().size());
      words = longer;
      type = named;
    }
    if (type == nullptr) rest_ = before;
    for (; type != nullptr && accept("*"); skip_qualifiers()) type = &pointer_to(*type);
    return type;
  }

  // cuda-gdb marks pointers with their space, as in `(@global float*)`. Here all are generic.
  void skip_qualifiers() {
    while (true) {
      const std::string_view word = next_name(rest_.starts_with('@') ? 1 : 0);
      const bool is_qualifier = word == "const" || word == "volatile" || word == "struct" ||
                                word == "union" || word == "enum" || word.starts_with('@');
      if (!is_qualifier) return;
      take(word.size());
    }
  }

  std::string_view rest_;
  const Context& context_;
};

}  // namespace

Expression parse_expression(std::string_view text, const Context& context) {
  return ExpressionParser(text, context).parse();
}

}  // namespace course::debugger
