#include "ptx/parser.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "ptx/body_parser.hpp"
#include "ptx/declaration.hpp"
#include "ptx/expression.hpp"
#include "ptx/lexer.hpp"
#include "ptx/line_info.hpp"

namespace course::ptx {
namespace {

class ModuleParser {
 public:
  explicit ModuleParser(std::string_view text) : lexer_(text) {}

  Module parse() && {
    parse_version();
    while (!lexer_.at(Token::Kind::end)) parse_statement();
    for (const auto& [alias, original] : aliases_) define_alias(alias, original);
    cover_every_file_number();
    return std::move(module_);
  }

 private:
  void parse_version() {
    lexer_.expect(".version");
    const double version = parse_constant(lexer_).real();
    if (!(version >= 1 && version < 1000)) lexer_.fail("bad PTX version");
    module_.version = static_cast<int>(std::lround(version * 10));
  }

  void parse_statement() {
    if (lexer_.accept(".target")) {
      parse_target();
    } else if (lexer_.accept(".address_size")) {
      if (parse_count(lexer_, 64) != 64) lexer_.fail("only 64-bit addresses are supported");
    } else if (lexer_.accept(".file")) {
      parse_file_directive(lexer_, module_.files);
    } else if (lexer_.accept(".section")) {
      lexer_.next();
      lexer_.skip_group("{", "}");
    } else if (lexer_.accept(".pragma")) {
      lexer_.skip_statement();
    } else if (lexer_.at(".loc") || lexer_.at("@")) {
      lexer_.skip_line(lexer_.peek().line);  // "@@DWARF" is the old form of a debug section.
    } else if (lexer_.accept(".alias")) {
      const std::string_view alias = lexer_.expect(Token::Kind::name, "a name");
      lexer_.expect(",");
      aliases_.emplace_back(alias, lexer_.expect(Token::Kind::name, "a name"));
    } else if (!lexer_.accept(";")) {
      const Linkage linkage = parse_linkage(lexer_);
      if (lexer_.at(".entry") || lexer_.at(".func")) {
        parse_function(linkage);
      } else {
        parse_variables(linkage);
      }
    }
  }

  void parse_target() {
    do {
      const std::string_view word = lexer_.expect(Token::Kind::name, "a target");
      if (word == "debug") module_.debug = true;
      if (word.starts_with("sm_") || word.starts_with("compute_")) {
        const char* const digits = word.data() + word.find('_') + 1;
        std::from_chars(digits, word.data() + word.size(), module_.architecture);
      }
    } while (lexer_.accept(","));
  }

  void parse_variables(Linkage linkage) {
    const Specifiers specifiers = parse_specifiers(lexer_, linkage);
    do {
      const std::string_view name = lexer_.expect(Token::Kind::name, "a name");
      Variable variable = parse_variable(lexer_, specifiers, name);
      const auto [entry, added] = variables_.emplace(name, module_.variables.size());
      if (added) {
        module_.variables.push_back(std::move(variable));
      } else if (linkage != Linkage::external) {
        module_.variables[entry->second] = std::move(variable);
      }
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  void parse_parameters(Function& function, std::vector<std::uint32_t>& indices) {
    if (!lexer_.accept("(") || lexer_.accept(")")) return;
    do {
      const Specifiers specifiers = parse_specifiers(lexer_);
      const std::string_view name = lexer_.expect(Token::Kind::name, "a parameter's name");
      if (specifiers.space) {
        indices.push_back(static_cast<std::uint32_t>(function.variables.size()));
        function.variables.push_back(parse_variable(lexer_, specifiers, name));
      } else {
        function.error =
            "PTX line " + std::to_string(lexer_.peek().line) + ": a parameter in a register";
      }
    } while (lexer_.accept(","));
    lexer_.expect(")");
  }

  /// The directives between the parameters and the body, such as `.maxntid 256, 1, 1`.
  void parse_tuning(Function& function) {
    constexpr std::uint64_t largest = 0x7fffffff;
    constexpr std::string_view known[] = {
        ".maxntid",           ".reqntid",        ".maxnreg",
        ".minnctapersm",      ".maxnctapersm",   ".pragma",
        ".noreturn",          ".abi_preserve",   ".abi_preserve_control",
        ".reqnctapercluster", ".maxclusterrank", ".explicitcluster",
        ".blocksareclusters"};
    while (lexer_.at(Token::Kind::directive) && !at_declaration(lexer_) && !at_next_function()) {
      const std::string_view directive = lexer_.next().text;
      if (std::ranges::count(known, directive) == 0 && function.unknown_directive.empty())
        function.unknown_directive = directive;
      function.needs_clusters |= directive == ".explicitcluster";
      function.grid_counts_clusters |= directive == ".blocksareclusters";
      if (directive == ".pragma") lexer_.skip_statement();
      if (!lexer_.at(Token::Kind::number)) continue;
      std::uint64_t product = 1;
      std::array<std::uint32_t, 3> sides{1, 1, 1};
      std::size_t axis = 0;
      do {
        const std::uint64_t side = parse_count(lexer_, largest);
        if (axis < sides.size()) sides[axis++] = static_cast<std::uint32_t>(side);
        product = std::min(product * side, largest);
      } while (lexer_.accept(","));
      if (directive == ".reqntid") function.required_block = sides;
      if (directive == ".reqnctapercluster") function.required_cluster = sides;
      if (directive == ".maxclusterrank") function.max_cluster_blocks = sides[0];
      if (directive == ".maxntid" || directive == ".reqntid") {
        function.max_threads = static_cast<std::uint32_t>(product);
      }
    }
  }

  /// A declaration need not end with a semicolon.
  [[nodiscard]] bool at_next_function() const {
    Lexer ahead = lexer_;
    return parse_linkage(ahead) != Linkage::internal || ahead.at(".func") || ahead.at(".entry");
  }

  void parse_function(Linkage linkage) {
    Function function{.is_kernel = lexer_.next().text == ".entry", .linkage = linkage};
    if (lexer_.accept(".attribute")) lexer_.skip_group("(", ")");
    parse_parameters(function, function.results);
    const std::string_view name = lexer_.expect(Token::Kind::name, "a function's name");
    function.name = name;
    parse_parameters(function, function.parameters);
    parse_tuning(function);
    if (lexer_.at("{")) parse_definition(function);

    const auto [entry, added] = functions_.emplace(name, module_.functions.size());
    if (added) {
      module_.functions.push_back(std::move(function));
    } else if (function.defined) {
      if (module_.functions[entry->second].defined) lexer_.fail("a second definition of", name);
      module_.functions[entry->second] = std::move(function);
    }
  }

  void parse_definition(Function& function) {
    function.defined = true;
    const Lexer start = lexer_;
    try {
      if (!function.error) parse_body(lexer_, function);
    } catch (const ParseError& error) {
      function.error = error.what();
    }
    if (!function.error) return;
    function.body.clear();
    lexer_ = start;
    lexer_.skip_group("{", "}");
  }

  void define_alias(std::string_view alias, std::string_view original) {
    const auto declared = functions_.find(alias);
    const auto defined = functions_.find(original);
    if (declared == functions_.end()) lexer_.fail("an alias was never declared:", alias);
    if (defined == functions_.end()) lexer_.fail("an alias names no function:", original);
    Function& function = module_.functions[declared->second];
    const Linkage linkage = function.linkage;
    function = module_.functions[defined->second];
    function.name = alias;
    function.linkage = linkage;
  }

  /// So that any SourcePosition::file can be used as an index.
  void cover_every_file_number() {
    std::size_t count = module_.files.size();
    for (const Function& function : module_.functions) {
      for (const SourcePosition& position : function.positions) {
        count = std::max(count, static_cast<std::size_t>(position.file) + 1);
      }
    }
    module_.files.resize(count);
  }

  Lexer lexer_;
  Module module_;
  std::unordered_map<std::string_view, std::size_t> variables_, functions_;
  std::vector<std::pair<std::string_view, std::string_view>> aliases_;
};

}  // namespace

Module parse(std::string_view text) { return ModuleParser(text).parse(); }

}  // namespace course::ptx
