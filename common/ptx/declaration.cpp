#include "ptx/declaration.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "ptx/expression.hpp"

namespace course::ptx {
namespace {

constexpr std::size_t largest_variable = std::size_t{1} << 40;
constexpr std::size_t largest_alignment = std::size_t{1} << 24;
constexpr std::size_t most_dimensions = 32;
// Short rows of a nested initializer leave gaps, which a few bytes of text could make enormous.
constexpr std::size_t largest_initializer_gap = std::size_t{1} << 20;

std::optional<Space> parse_space(std::string_view directive) {
  if (directive == ".global" || directive == ".tex") return Space::global;
  if (directive == ".const") return Space::constant;
  if (directive == ".shared") return Space::shared;
  if (directive == ".local") return Space::local;
  if (directive == ".param") return Space::param;
  return std::nullopt;
}

/// Fills in one variable's initial bytes.
class InitializerReader {
 public:
  InitializerReader(Lexer& lexer, Variable& variable, Type type)
      : lexer_(lexer), variable_(variable), type_(type) {}

  /// `strides` has the bytes between items at each level of braces. Gives the end of the last item.
  std::size_t read(std::size_t offset, std::span<const std::size_t> strides) {
    if (!lexer_.accept("{")) {
      read_element(offset);
      return offset + size_of(type_);
    }
    if (strides.empty()) lexer_.fail("too many braces in the initializer of", variable_.name);
    if (lexer_.accept("}")) return offset;
    do {
      const bool nested = lexer_.at("{");
      const std::size_t end = read(offset, strides.subspan(1));
      offset = nested ? offset + strides.front() : end;
    } while (lexer_.accept(","));
    lexer_.expect("}");
    return offset;
  }

 private:
  void read_element(std::size_t offset) {
    if (at_name(lexer_)) {
      read_address({.offset = offset, .bytes = size_of(type_)});
      store(offset, 0);
      return;
    }
    const Constant value = parse_constant(lexer_);
    if (!lexer_.accept("(")) {
      store(offset, encode(value));
      return;
    }
    const unsigned shift = std::countr_zero(value.bits) % 64;
    if (at_name(lexer_)) {
      read_address({.offset = offset, .bytes = 1, .shift = shift});
      store(offset, 0);
    } else {
      store(offset, (parse_constant(lexer_).bits & value.bits) >> shift);
    }
    lexer_.expect(")");
  }

  void read_address(Relocation relocation) {
    relocation.symbol = lexer_.next().text;
    if (relocation.symbol == "generic" && lexer_.accept("(")) {
      relocation.symbol = lexer_.expect(Token::Kind::name, "a name");
      lexer_.expect(")");
    }
    relocation.addend = parse_offset(lexer_);
    if (relocation.bytes > sizeof(std::uint64_t)) lexer_.fail("an address cannot fill a .b128");
    variable_.relocations.push_back(std::move(relocation));
  }

  [[nodiscard]] std::uint64_t encode(const Constant& value) const {
    if (type_ == Type::f32 && value.kind != Operand::Kind::float32) {
      return std::bit_cast<std::uint32_t>(static_cast<float>(value.real()));
    }
    return type_ == Type::f64 ? std::bit_cast<std::uint64_t>(value.real()) : value.bits;
  }

  void store(std::size_t offset, std::uint64_t bits) {
    std::vector<std::byte>& bytes = variable_.initializer;
    const std::size_t end = offset + size_of(type_);
    if (variable_.bytes != 0 && end > variable_.bytes) {
      lexer_.fail("too many values in the initializer of", variable_.name);
    }
    if (offset > bytes.size()) gaps_ += offset - bytes.size();
    if (gaps_ > largest_initializer_gap)
      lexer_.fail("too sparse an initializer of", variable_.name);
    if (end > bytes.size()) bytes.resize(end);
    for (; offset < end; ++offset, bits >>= 8) bytes[offset] = static_cast<std::byte>(bits);
  }

  Lexer& lexer_;
  Variable& variable_;
  Type type_;
  std::size_t gaps_ = 0;
};

}  // namespace

Linkage parse_linkage(Lexer& lexer) {
  if (lexer.accept(".visible")) return Linkage::visible;
  if (lexer.accept(".weak") || lexer.accept(".common")) return Linkage::weak;
  if (lexer.accept(".extern")) return Linkage::external;
  return Linkage::internal;
}

bool at_declaration(const Lexer& lexer) {
  return lexer.at(".reg") || parse_space(lexer.peek().text).has_value();
}

Specifiers parse_specifiers(Lexer& lexer, Linkage linkage) {
  if (!at_declaration(lexer)) lexer.fail_expecting("a declaration");
  Specifiers specifiers{.space = parse_space(lexer.next().text), .linkage = linkage};
  bool typed = false;
  bool describes_pointee = false;
  while (lexer.at(Token::Kind::directive)) {
    const std::string_view word = lexer.next().text;
    if (const auto type = parse_type(word.substr(1))) {
      specifiers.type = *type;
      typed = true;
    } else if (word == ".align") {
      const std::size_t alignment = parse_count(lexer, largest_alignment);
      if (!std::has_single_bit(alignment)) lexer.fail("an alignment must be a power of two");
      if (!describes_pointee) specifiers.alignment = alignment;
    } else if (word == ".v2" || word == ".v4" || word == ".v8") {
      specifiers.vector_length = word[2] - '0';
    } else if (word == ".texref" || word == ".surfref" || word == ".samplerref") {
      specifiers.type = Type::b64;
      typed = true;
    } else if (word == ".attribute") {
      Lexer inside = lexer;
      specifiers.managed |= inside.accept("(") && inside.at(".managed");
      lexer.skip_group("(", ")");
    } else if (word == ".ptr") {
      describes_pointee = true;
    } else if (!describes_pointee || !parse_space(word)) {
      lexer.fail("unknown word in a declaration:", word);
    }
  }
  if (!typed) lexer.fail_expecting("a type");
  if (specifiers.space && specifiers.type == Type::pred)
    lexer.fail("a predicate must be a register");
  return specifiers;
}

Variable parse_variable(Lexer& lexer, const Specifiers& specifiers, std::string_view name) {
  if (!specifiers.space) lexer.fail("a register cannot be declared here:", name);
  const std::size_t element = size_of(specifiers.type);
  Variable variable{.name = std::string(name),
                    .space = *specifiers.space,
                    .linkage = specifiers.linkage,
                    .bytes = element,
                    .alignment = std::max(specifiers.alignment, element * specifiers.vector_length),
                    .managed = specifiers.managed,
                    .ptx_line = lexer.peek().line};

  std::vector<std::size_t> dimensions;
  while (lexer.accept("[")) {
    dimensions.push_back(lexer.at("]") ? 0 : static_cast<std::size_t>(parse_integer(lexer)));
    lexer.expect("]");
    if (dimensions.size() > most_dimensions) lexer.fail("too many dimensions in", name);
  }
  if (specifiers.vector_length > 1) dimensions.push_back(specifiers.vector_length);
  // From here on, each dimension is replaced by its stride.
  for (std::size_t level = dimensions.size(); level-- > 0;) {
    const std::size_t count = dimensions[level];
    if (count != 0 && variable.bytes > largest_variable / count)
      lexer.fail("too large a variable:", name);
    dimensions[level] = variable.bytes;
    variable.bytes *= count;
  }

  if (lexer.accept("=")) {
    const std::size_t end = InitializerReader(lexer, variable, specifiers.type).read(0, dimensions);
    if (variable.bytes == 0) variable.bytes = std::max(end, variable.initializer.size());
  }
  return variable;
}

}  // namespace course::ptx
